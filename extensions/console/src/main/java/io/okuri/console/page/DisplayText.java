package io.okuri.console.page;

import java.time.Duration;
import java.time.Instant;
import java.time.temporal.ChronoUnit;
import java.util.Locale;
import java.util.OptionalDouble;

/** Numbers and times, as people read them. */
final class DisplayText {
  static final String NOTHING = "–";

  /** A moment, with how long ago it was or how soon it is. */
  record Time(String exact, String relative) {
    static Time of(Instant time) {
      Duration since = Duration.between(time, Instant.now());
      return new Time(
          time.truncatedTo(ChronoUnit.SECONDS).toString(),
          since.isNegative() ? "in " + age(since.negated()) : age(since) + " ago");
    }
  }

  private DisplayText() {}

  static String number(long value) {
    return String.format(Locale.ROOT, "%,d", value);
  }

  static String count(long value, String noun) {
    return number(value) + " " + noun + (value == 1 ? "" : "s");
  }

  static String rate(OptionalDouble perSecond) {
    return perSecond.isPresent() && !Double.isNaN(perSecond.getAsDouble())
        ? rounded(perSecond.getAsDouble()) + "/s"
        : NOTHING;
  }

  static String dollars(double amount) {
    return String.format(Locale.ROOT, amount < 10 ? "$%.2f" : "$%,.0f", amount);
  }

  static String age(Duration age) {
    if (age.toSeconds() < 100) {
      return age.toSeconds() + "s";
    } else if (age.toMinutes() < 100) {
      return age.toMinutes() + "m";
    }
    return age.toHours() < 48 ? age.toHours() + "h" : age.toDays() + "d";
  }

  static String of(Enum<?> constant) {
    return constant.name().toLowerCase(Locale.ROOT).replace('_', ' ');
  }

  static String capitalised(String text) {
    return text.isEmpty() ? text : Character.toUpperCase(text.charAt(0)) + text.substring(1);
  }

  static String shortened(String text, int most) {
    return text.codePointCount(0, text.length()) <= most
        ? text
        : text.substring(0, text.offsetByCodePoints(0, most)) + "…";
  }

  private static String rounded(double value) {
    return value == 0 ? "0" : String.format(Locale.ROOT, value < 10 ? "%.1f" : "%,.0f", value);
  }
}
