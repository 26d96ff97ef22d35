package io.okuri.simulation.check;

import java.io.Serializable;

/** The running totals that a queue of format 2 reported. */
public record Totals(long sent, long acked, long failed, long deadLettered)
    implements Serializable {
  boolean isAnywhereBelow(Totals other) {
    return sent < other.sent
        || acked < other.acked
        || failed < other.failed
        || deadLettered < other.deadLettered;
  }
}
