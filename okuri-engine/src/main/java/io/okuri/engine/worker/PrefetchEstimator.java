package io.okuri.engine.worker;

import java.time.Duration;
import java.util.List;
import java.util.OptionalInt;

/**
 * Decides how far a worker claims ahead of its handlers: by what they get through while the next
 * claim is on its way. So a quick worker never waits for the store, and a slow one holds no message
 * that others could take.
 */
final class PrefetchEstimator {
  private static final Duration HORIZON = Duration.ofMillis(500);
  private static final int MAX_MESSAGES = 32_000;

  /** A few quick calls prove little, so the prefetch is at most this many times what has run. */
  private static final int GROWTH = 4;

  /** Each call moves the averages this part of the way. */
  private static final double WEIGHT = 0.1;

  private final int concurrency;
  private double nanosACall;
  private double messagesACall;

  private long finished;

  PrefetchEstimator(int concurrency) {
    this.concurrency = concurrency;
  }

  void record(List<WorkerTask> call, Duration took) {
    double weight = finished == 0 ? 1 : WEIGHT;

    nanosACall += weight * (took.toNanos() - nanosACall);
    messagesACall += weight * (call.size() - messagesACall);

    finished += call.size();
  }

  /** Starts again from no prefetch, since what was fetched has been left waiting. */
  void doubt() {
    finished = 0;
  }

  /** A crash costs all that was fetched an attempt, which a queue may have few of to spare. */
  int prefetch(OptionalInt maxAttempts) {
    int most =
        switch (maxAttempts.orElse(0)) {
          case 1 -> 0;
          case 2 -> 256;
          case 3 -> 4096;
          default -> MAX_MESSAGES;
        };
    double calls = concurrency * (HORIZON.toNanos() / (nanosACall + 1));
    return (int) Math.min(calls * messagesACall, (double) Math.min(most, GROWTH * finished));
  }
}
