/**
 * For applications whose truth is in PostgreSQL. An {@link io.okuri.jdbc.Outbox} makes a send part
 * of a transaction, a {@link io.okuri.jdbc.Relay} takes it to the queue, and an {@link
 * io.okuri.jdbc.Inbox} makes the handler's writes happen once.
 */
@NullMarked
package io.okuri.jdbc;

import org.jspecify.annotations.NullMarked;
