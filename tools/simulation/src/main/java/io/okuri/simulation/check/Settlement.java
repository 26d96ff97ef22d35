package io.okuri.simulation.check;

import java.time.Duration;

/** One receipt's part in a call, or a handler's verdict on one job. */
record Settlement(Call call, Verdict verdict, Duration time, long begin, Result result) {
  enum Result {
    APPLIED,
    STALE,
    FAILED,
    UNKNOWN
  }

  boolean applied() {
    return result == Result.APPLIED;
  }

  boolean mayHaveApplied() {
    return applied() || result == Result.UNKNOWN;
  }

  /** Whether it uses its receipt up. */
  boolean isFinal() {
    return verdict != Verdict.EXTEND;
  }
}
