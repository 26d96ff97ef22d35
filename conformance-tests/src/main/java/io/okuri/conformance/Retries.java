package io.okuri.conformance;

import io.okuri.StoreException;
import java.time.Duration;
import java.util.function.Supplier;

/** Tries a request again while its failures say that this can help. */
final class Retries {
  private static final int TRIES = 7;
  private static final Duration FIRST_PAUSE = Duration.ofMillis(50);

  /** A request that has hung until its deadline twice has had its time. */
  private static final Duration BUDGET = Duration.ofSeconds(20);

  private Retries() {}

  static <T> T of(Supplier<T> request) {
    long start = System.nanoTime();
    for (int tries = 1; ; tries++) {
      try {
        return request.get();
      } catch (StoreException e) {
        boolean late = tries > 1 && System.nanoTime() - start > BUDGET.toNanos();
        if (!e.isRetryable() || tries == TRIES || late) {
          throw e;
        }
        WritePacer.sleep(FIRST_PAUSE.multipliedBy(1L << (tries - 1)));
      }
    }
  }
}
