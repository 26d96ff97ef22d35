/**
 * Judges what clients saw against okuri's promises. It needs only the JDK, and knows nothing of how
 * the engine works: it reads a list of {@link io.okuri.simulation.check.Event}s, whether they come
 * from a simulation or from real processes.
 *
 * <p>A call takes effect at some instant between its beginning and its end, or at any later one if
 * its outcome is unknown. A rule objects only when no choice of those instants explains the events.
 */
@NullMarked
package io.okuri.simulation.check;

import org.jspecify.annotations.NullMarked;
