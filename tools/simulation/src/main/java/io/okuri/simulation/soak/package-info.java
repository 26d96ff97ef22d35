/**
 * The soak: one node with real threads in a small heap, under a store that hangs and application
 * code that misbehaves. It finds leaks and hangs, which the simulator cannot see. {@code
 * docs/testing.md} is the manual.
 */
@NullMarked
package io.okuri.simulation.soak;

import org.jspecify.annotations.NullMarked;
