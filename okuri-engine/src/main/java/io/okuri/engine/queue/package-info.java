/**
 * Whole queues, on one node: opening, creating and deleting them, and the calls that go to their
 * shards. {@link io.okuri.engine.queue.Node} is the engine's top, and runs wherever its ports do.
 */
@NullMarked
package io.okuri.engine.queue;

import org.jspecify.annotations.NullMarked;
