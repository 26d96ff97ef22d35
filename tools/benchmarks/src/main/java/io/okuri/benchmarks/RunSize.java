package io.okuri.benchmarks;

import java.time.Duration;

/** How much of its stated size a benchmark runs at. */
enum RunSize {
  FULL(1, 1),
  /** Enough to show that it runs. Its figures mean nothing. */
  TINY(50, 1_000);

  private final int timeDivisor;
  private final int countDivisor;

  RunSize(int timeDivisor, int countDivisor) {
    this.timeDivisor = timeDivisor;
    this.countDivisor = countDivisor;
  }

  Duration seconds(int seconds) {
    return Duration.ofSeconds(seconds).dividedBy(timeDivisor);
  }

  int count(int count) {
    return Math.max(1, count / countDivisor);
  }
}
