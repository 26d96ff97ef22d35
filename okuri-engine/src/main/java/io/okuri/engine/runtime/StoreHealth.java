package io.okuri.engine.runtime;

import io.okuri.Durations;
import io.okuri.Finding;
import io.okuri.engine.port.MonotonicTime;
import java.time.Duration;
import java.util.function.Supplier;
import org.jspecify.annotations.Nullable;

/** Whether the store is answering, judged from the node's own requests. Thread-safe. */
public final class StoreHealth {
  private static final Duration PATIENCE = Duration.ofSeconds(3);

  /** An answer that is older says too little about the present. */
  private static final Duration STALE = Duration.ofSeconds(2);

  private final Supplier<MonotonicTime> clock;
  private @Nullable MonotonicTime lastAnswer;

  /** When the first request after the last answer was made. */
  private @Nullable MonotonicTime unansweredSince;

  private String lastFailure = "";
  private boolean probing;

  public StoreHealth(Supplier<MonotonicTime> clock) {
    this.clock = clock;
  }

  synchronized void asked() {
    unansweredSince = unansweredSince == null ? clock.get() : unansweredSince;
  }

  synchronized void answered() {
    lastAnswer = clock.get();
    unansweredSince = null;
    lastFailure = "";
  }

  synchronized void failed(String why) {
    if (lastFailure.isEmpty()) {
      unansweredSince = null; // One failure may be a blip, and nothing need follow it.
    }
    lastFailure = ". The last failure: " + why;
  }

  /** Says whether the caller is to make a request, and then call {@link #endProbe}. */
  public synchronized boolean beginProbe() {
    boolean begins =
        !probing && (lastAnswer == null || lastAnswer.plus(STALE).isBefore(clock.get()));
    probing |= begins;
    return begins;
  }

  public synchronized void endProbe() {
    probing = false;
  }

  public synchronized Finding finding() {
    MonotonicTime now = clock.get();
    if (unansweredSince != null && unansweredSince.plus(PATIENCE).isBefore(now)) {
      return new Finding(
          Finding.Severity.FAILURE,
          "store",
          "it has answered no request for " + seconds(now.since(unansweredSince)) + lastFailure);
    }
    return lastAnswer == null
        ? new Finding(Finding.Severity.UNSEEN, "store", "it has not answered yet" + lastFailure)
        : new Finding(
            Finding.Severity.OK, "store", "it answered " + seconds(now.since(lastAnswer)) + " ago");
  }

  private static String seconds(Duration time) {
    return Durations.format(Duration.ofSeconds(time.toSeconds()));
  }
}
