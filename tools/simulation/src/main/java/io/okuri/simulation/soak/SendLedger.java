package io.okuri.simulation.soak;

import io.okuri.Durations;
import io.okuri.simulation.soak.Violations.Rule;
import java.time.Duration;
import java.util.Collections;
import java.util.HashMap;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import org.jspecify.annotations.Nullable;

/**
 * Follows each send to the store and on to a consumer, and then forgets it. It reports a message
 * that is lost, and a write that runs long after its send has failed. Thread-safe.
 */
final class SendLedger {
  /** Of unfinished sends, and separately of failed ones that are remembered. */
  static final int CAPACITY = 10_000;

  private static final class Send {
    boolean written;
    boolean confirmed;
    boolean consumed;
    @Nullable Duration storedAt;
  }

  private final Map<Long, Send> unfinished = new HashMap<>();

  /** When each send failed that the store has never seen, oldest first. */
  private final Map<Long, Duration> failedUnwritten = new LinkedHashMap<>();

  private final RunClock clock;
  private final Duration requestLimit;
  private final Violations violations;
  private Duration lastUpload = Duration.ZERO;
  private long nextSerial;

  SendLedger(RunClock clock, Duration requestLimit, Violations violations) {
    this.clock = clock;
    this.requestLimit = requestLimit;
    this.violations = violations;
  }

  synchronized long begin() {
    unfinished.put(nextSerial, new Send());
    return nextSerial++;
  }

  /** Sends that have no outcome yet, or were confirmed and have not been consumed. */
  synchronized int unfinished() {
    return unfinished.size();
  }

  synchronized void writeBegan(List<Long> serials) {
    for (long serial : serials) {
      Send send = unfinished.get(serial);
      if (send != null) {
        send.written = true;
      }
      Duration failedAt = failedUnwritten.remove(serial);
      if (failedAt != null && clock.now().minus(failedAt).compareTo(requestLimit) > 0) {
        violations.add(
            Rule.STALE_REQUEST,
            "message %d was first written %s after its send had failed"
                .formatted(serial, Durations.format(clock.now().minus(failedAt))));
      }
    }
  }

  synchronized void uploadFinished(List<Long> serials) {
    lastUpload = clock.now();
    for (long serial : serials) {
      Send send = unfinished.get(serial);
      if (send != null && send.storedAt == null) {
        send.storedAt = lastUpload;
      }
    }
  }

  /** A send's timeout starts again with each upload that finishes, up to and including its own. */
  synchronized Duration timeoutStart(long serial, Duration admitted) {
    Send send = unfinished.get(serial);
    return Collections.max(
        List.of(admitted, send != null && send.storedAt != null ? send.storedAt : lastUpload));
  }

  synchronized void confirmed(long serial) {
    Send send = unfinished.get(serial);
    if (send == null || !send.written) {
      violations.add(Rule.UNSETTLED, "message " + serial + " was confirmed, but never written");
    } else if (send.consumed) {
      unfinished.remove(serial);
    } else {
      send.confirmed = true;
    }
  }

  synchronized void failed(long serial) {
    Send send = unfinished.remove(serial);
    if (send != null && !send.written) {
      failedUnwritten.put(serial, clock.now());
      if (failedUnwritten.size() > CAPACITY) {
        failedUnwritten.remove(failedUnwritten.keySet().iterator().next());
      }
    }
  }

  /** It was handled, or found in the dead-letter queue. That may come before its confirmation. */
  synchronized void consumed(long serial) {
    Send send = unfinished.get(serial);
    if (send != null) {
      send.consumed = true;
      if (send.confirmed) {
        unfinished.remove(serial);
      }
    }
  }

  /** To be called when the queues have had their time to drain. */
  synchronized void checkDrained() {
    unfinished.forEach(
        (serial, send) ->
            violations.add(
                Rule.UNSETTLED,
                send.confirmed
                    ? "message " + serial + " was confirmed, but neither handled nor dead-lettered"
                    : "the send of message " + serial + " never ended"));
  }
}
