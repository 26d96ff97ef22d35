/**
 * The engine's face: {@link io.okuri.engine.OkuriEngine}, which is all that is public API here, and
 * the thread-safe wrappers that carry calls to a node's loop.
 *
 * <p>The packages below are internal. {@code docs/how-it-works.md} lists them, in the order in
 * which they may depend on each other.
 */
@NullMarked
package io.okuri.engine;

import org.jspecify.annotations.NullMarked;
