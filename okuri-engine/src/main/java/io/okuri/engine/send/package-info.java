/** Takes a node's sends to one shard through batching and upload to their commit. */
@NullMarked
package io.okuri.engine.send;

import org.jspecify.annotations.NullMarked;
