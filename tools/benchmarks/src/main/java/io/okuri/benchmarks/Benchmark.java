package io.okuri.benchmarks;

/** Measures something. It throws if a message is lost, and not if a target is missed. */
@FunctionalInterface
interface Benchmark {
  Report run(RunSize scale) throws Exception;
}
