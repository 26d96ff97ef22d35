/**
 * Reaches single jobs across a queue's shards: finds them, waits for their end, cancels or retries
 * them, and lists them a page at a time.
 */
@NullMarked
package io.okuri.engine.job;

import org.jspecify.annotations.NullMarked;
