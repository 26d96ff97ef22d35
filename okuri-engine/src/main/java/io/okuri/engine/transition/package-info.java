/**
 * The queue's rules, as pure functions: from a manifest's state, the immutable objects that it
 * names and the time, to the next state and a result. Nothing here does I/O, reads a clock or draws
 * a random number, so a transition that loses its race is simply computed again.
 */
@NullMarked
package io.okuri.engine.transition;

import org.jspecify.annotations.NullMarked;
