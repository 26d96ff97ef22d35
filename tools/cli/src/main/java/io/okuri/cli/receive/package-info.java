/**
 * The commands that receive, peek at, ack, nack and extend messages. Internal: its classes are
 * public only to the tool's other packages.
 */
@NullMarked
package io.okuri.cli.receive;

import org.jspecify.annotations.NullMarked;
