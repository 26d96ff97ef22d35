package io.okuri.engine;

import io.okuri.Durations;
import io.okuri.Message;
import io.okuri.engine.value.Bytes;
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

  /** A copy of a job's result. */
  static Bytes result(byte[] result) {
    if (result.length > Message.MAX_BODY_BYTES) {
      throw new IllegalArgumentException(
          "the result has " + result.length + " bytes, over the limit of 16 MiB");
    }
    return Bytes.wrap(result.clone());
  }
}
