/**
 * The project's benchmarks. {@link io.okuri.benchmarks.Main} runs them by name, and writes what
 * they measure into {@code docs/performance.md}.
 */
@NullMarked
package io.okuri.benchmarks;

import org.jspecify.annotations.NullMarked;
