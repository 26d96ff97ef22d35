package io.okuri.cli.console;

import java.time.Duration;
import java.util.Locale;

/** Text for people, the same in every locale. */
public final class HumanText {
  private HumanText() {}

  /** Such as {@code 12,000}. */
  public static String number(long value) {
    return String.format(Locale.ROOT, "%,d", value);
  }

  /** Such as {@code 1 message} or {@code 12,000 messages}. */
  public static String count(long value, String noun) {
    return number(value) + " " + noun + (value == 1 ? "" : "s");
  }

  /** A duration in its two largest units, such as {@code 2h 5m}. */
  public static String age(Duration age) {
    if (age.toDays() > 0) {
      return age.toDays() + "d " + age.toHoursPart() + "h";
    }
    if (age.toHours() > 0) {
      return age.toHours() + "h " + age.toMinutesPart() + "m";
    }
    if (age.toMinutes() > 0) {
      return age.toMinutes() + "m " + age.toSecondsPart() + "s";
    }
    return age.toSeconds() > 0 ? age.toSeconds() + "s" : age.toMillis() + "ms";
  }

  /** Text with nothing in it that breaks a line or steers a terminal. */
  public static String oneLine(String text) {
    return text.replaceAll("[\\p{Cc}\\p{Zl}\\p{Zp}]+", " ");
  }
}
