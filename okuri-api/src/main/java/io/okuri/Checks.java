package io.okuri;

import static java.nio.charset.StandardCharsets.UTF_8;

import java.time.Duration;

/** Argument checks that the value types share. */
final class Checks {
  private static final int MAX_QUOTED = 100;

  private Checks() {}

  static Duration within(String what, Duration value, Duration min, Duration max) {
    if (value.compareTo(min) < 0 || value.compareTo(max) > 0) {
      throw new IllegalArgumentException(
          "%s must be from %s to %s".formatted(what, Durations.format(min), Durations.format(max)));
    }
    return value;
  }

  static long within(String what, long value, long min, long max) {
    if (value < min || value > max) {
      throw new IllegalArgumentException(
          "%s must be from %d to %d, not %d".formatted(what, min, max, value));
    }
    return value;
  }

  static Duration visibility(Duration visibility) {
    return within(
        "the visibility timeout", visibility, Duration.ZERO, QueueSettings.MAX_VISIBILITY);
  }

  /** Checks that text has 1 to {@code maxBytes} bytes of UTF-8. */
  static String text(String what, String text, int maxBytes) {
    within("the length in bytes of " + what, utf8(what, text).length, 1, maxBytes);
    return text;
  }

  /** Encodes text, refusing what {@link String#getBytes} would silently turn into {@code ?}. */
  static byte[] utf8(String what, String text) {
    for (int i = 0; i < text.length(); i++) {
      if (Character.isSurrogate(text.charAt(i))) {
        if (!Character.isSupplementaryCodePoint(text.codePointAt(i))) {
          throw new IllegalArgumentException(what + " has an unpaired surrogate at index " + i);
        }
        i++;
      }
    }
    return text.getBytes(UTF_8);
  }

  /** A user's text, made short and harmless enough for a one-line error. */
  static String quoted(String text) {
    String shown = text.length() > MAX_QUOTED ? text.substring(0, MAX_QUOTED) + "..." : text;
    return "'" + shown.replaceAll("[\\p{Cc}\\p{Cf}\\p{Zl}\\p{Zp}]", "?") + "'";
  }

  static Duration delay(Duration delay) {
    return within("the delay", delay, Duration.ZERO, QueueSettings.MAX_DELAY);
  }

  static Duration expiry(Duration time) {
    return within("the time until expiry", time, Duration.ofMillis(1), QueueSettings.MAX_DELAY);
  }
}
