/**
 * The engine's face: {@link io.okuri.engine.OkuriEngine}, which is all that is public API here, and
 * the thread-safe wrappers that carry calls to a node's loop.
 *
 * <p>The packages below are internal. Each depends only on those after it: {@code runtime}, {@code
 * worker}, {@code salvage}, {@code queue}, {@code status}, {@code move}, {@code doctor}, {@code
 * shard}, {@code storage}, {@code port}, {@code chore}, {@code transition}, {@code format}, {@code
 * model}.
 */
@NullMarked
package io.okuri.engine;

import org.jspecify.annotations.NullMarked;
