/** A shard's manifest as a whole: its settings, history, totals, dedup keys and forwards. */
@NullMarked
package io.okuri.engine.manifest;

import org.jspecify.annotations.NullMarked;
