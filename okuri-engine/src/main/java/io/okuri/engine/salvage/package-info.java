/**
 * The way back from a lost or ruined manifest. Empty manifests take its place, with a mark that
 * keeps sweeps off the old segments. Their messages are then sent again, and the mark is removed.
 */
@NullMarked
package io.okuri.engine.salvage;

import org.jspecify.annotations.NullMarked;
