/**
 * Virtual time, processes and store requests, on which real nodes run in one thread. The engine's
 * scripted tests choose faults with traps, and the simulator chooses them at random.
 *
 * <p>{@code tools/simulation} compiles this package as main code, so it may use only the JDK, the
 * API and the engine.
 */
@NullMarked
package io.okuri.engine.virtual;

import org.jspecify.annotations.NullMarked;
