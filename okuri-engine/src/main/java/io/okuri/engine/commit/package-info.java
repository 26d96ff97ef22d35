/** Turns all that waits on one shard into one compare-and-swap, and finds out what became of it. */
@NullMarked
package io.okuri.engine.commit;

import org.jspecify.annotations.NullMarked;
