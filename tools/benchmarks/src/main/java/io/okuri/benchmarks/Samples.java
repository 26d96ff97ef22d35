package io.okuri.benchmarks;

import java.util.Arrays;

/** Sums up a few repeated measurements. */
final class Samples {
  private Samples() {}

  static double median(double[] samples) {
    double[] sorted = Arrays.stream(samples).sorted().toArray();
    return (sorted[(sorted.length - 1) / 2] + sorted[sorted.length / 2]) / 2;
  }
}
