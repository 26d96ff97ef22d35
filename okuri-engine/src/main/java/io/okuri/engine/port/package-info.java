/**
 * The engine's only ways to time, randomness, scheduling and storage.
 *
 * <p>All engine code runs on one {@link io.okuri.engine.port.EventLoop} and every future completes
 * there, so it needs no locks. Production gives it threads and a real store. Tests give it one
 * seeded event queue, and run the same code in virtual time.
 */
@NullMarked
package io.okuri.engine.port;

import org.jspecify.annotations.NullMarked;
