/**
 * One node's work on one shard. The {@link io.okuri.engine.shard.Committer} turns all that is
 * waiting into one compare-and-swap, and everything else here feeds it or follows from it.
 */
@NullMarked
package io.okuri.engine.shard;

import org.jspecify.annotations.NullMarked;
