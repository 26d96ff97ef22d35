package io.okuri.engine;

import io.okuri.Durations;
import java.time.Duration;

/** Checks of the arguments that no API type has checked. */
final class ArgumentChecks {
  private ArgumentChecks() {}

  static Duration within(String what, Duration value, Duration min, Duration max) {
    if (value.compareTo(min) < 0 || value.compareTo(max) > 0) {
      throw new IllegalArgumentException(
          what + " must be from " + Durations.format(min) + " to " + Durations.format(max));
    }
    return value;
  }

  static int within(String what, int value, int max) {
    if (value < 1 || value > max) {
      throw new IllegalArgumentException(what + " must be from 1 to " + max + ", not " + value);
    }
    return value;
  }
}
