package io.okuri.engine.status;

import java.time.Duration;
import java.time.Instant;

/** How findings put numbers, times and users' text. */
final class FindingText {
  private static final int MAX_QUOTED = 60;

  private FindingText() {}

  static String messages(long count) {
    return count + (count == 1 ? " message" : " messages");
  }

  /** In one unit, and never negative: the clocks may differ. */
  static String between(Instant from, Instant to) {
    return about(Duration.between(from, to));
  }

  static String about(Duration duration) {
    long seconds = Math.max(0, duration.toSeconds());
    if (seconds < 120) {
      return seconds + "s";
    }
    long hours = duration.toHours();
    return hours < 2
        ? duration.toMinutes() + "m"
        : hours < 48 ? hours + "h" : duration.toDays() + "d";
  }

  static String quoted(String text) {
    String shown = text.length() > MAX_QUOTED ? text.substring(0, MAX_QUOTED) + "..." : text;
    return "'" + shown.replaceAll("[\\p{Cc}\\p{Cf}\\p{Zl}\\p{Zp}]", "?") + "'";
  }
}
