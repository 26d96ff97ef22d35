package io.okuri.simulation.check;

import java.io.Serializable;

/** The running totals that a queue of format 2 reported. */
public record Totals(long sent, long acked, long failedAttempts, long deadLettered)
    implements Serializable {
  boolean isAnywhereBelow(Totals other) {
    return sent < other.sent
        || acked < other.acked
        || failedAttempts < other.failedAttempts
        || deadLettered < other.deadLettered;
  }
}
