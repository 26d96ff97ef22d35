/** One shard as a whole: builds the parts that send, receive, commit and maintain it. */
@NullMarked
package io.okuri.engine.shard;

import org.jspecify.annotations.NullMarked;
