package io.okuri.engine.worker;

import io.okuri.QueueSettings;
import io.okuri.engine.manifest.SettingsRules;
import java.time.Duration;
import java.util.List;

/**
 * Decides how far a worker claims ahead of its handlers: by what they get through while the next
 * claim is on its way. So a quick worker never waits for the store, and a slow one holds no message
 * that others could take.
 */
final class PrefetchEstimator {
  private static final Duration HORIZON = Duration.ofMillis(500);

  /** A rate counts claims, so under one they must start within about the time that one takes. */
  private static final Duration HORIZON_UNDER_A_RATE = Duration.ofMillis(150);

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

  /** None under a limit in flight, which would count it while other workers had slots free. */
  int prefetch(QueueSettings settings) {
    if (SettingsRules.limitsInFlight(settings)) {
      return 0;
    }
    // A crash costs all that was fetched an attempt, which a queue may have few of to spare.
    int most =
        switch (settings.maxAttempts().orElse(0)) {
          case 1 -> 0;
          case 2 -> 256;
          case 3 -> 4096;
          default -> MAX_MESSAGES;
        };
    double rounds =
        (settings.rate().isPresent() ? HORIZON_UNDER_A_RATE : HORIZON).toNanos() / (nanosACall + 1);
    double calls = concurrency * (settings.rate().isPresent() ? Math.floor(rounds) : rounds);
    return (int) Math.min(calls * messagesACall, (double) Math.min(most, GROWTH * finished));
  }
}
