/** Reads a shard's messages without claiming them: to peek, to redrive, or to find damage. */
@NullMarked
package io.okuri.engine.browse;

import org.jspecify.annotations.NullMarked;
