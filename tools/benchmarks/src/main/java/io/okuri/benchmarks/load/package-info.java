/**
 * Puts a {@link io.okuri.benchmarks.load.Workload} on any store through okuri's public API, in real
 * time. It counts requests at the store, times each message from the moment at which it should have
 * been sent, and fails if one is lost. The benchmarks and {@code okuri bench} share it.
 */
@NullMarked
package io.okuri.benchmarks.load;

import org.jspecify.annotations.NullMarked;
