/**
 * Runs real nodes against a faulty bucket, on one thread and in virtual time. A seed picks the
 * {@link io.okuri.simulation.world.Scenario} and everything that then happens, and {@link
 * io.okuri.simulation.world.Simulation} is the place to start reading.
 *
 * <p>The engine is reached only through its ports. Nothing in it knows that it is being simulated.
 */
@NullMarked
package io.okuri.simulation.world;

import org.jspecify.annotations.NullMarked;
