package io.okuri.cli.command;

import io.okuri.QueueName;
import io.okuri.cli.console.CommandFailure;
import java.time.DateTimeException;
import java.time.Instant;
import java.time.OffsetDateTime;
import java.time.ZoneId;
import java.time.format.DateTimeFormatter;
import java.time.format.DateTimeFormatterBuilder;
import java.time.format.DateTimeParseException;
import java.time.format.ResolverStyle;
import java.util.HashMap;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Locale;
import java.util.Map;
import java.util.UUID;

/** Reads the values of options. */
public final class OptionValues {
  private OptionValues() {}

  /** Reads each {@code K=V} of a repeatable option. */
  public static Map<String, String> pairs(String option, List<String> texts) {
    Map<String, String> pairs = new HashMap<>();
    for (String text : texts) {
      Map.Entry<String, String> pair = pair(option, text);
      pairs.put(pair.getKey(), pair.getValue());
    }
    return pairs;
  }

  /** Reads one {@code K=V}. */
  static Map.Entry<String, String> pair(String option, String text) {
    String[] halves = text.split("=", 2);
    if (halves.length < 2) {
      throw CommandFailure.usage(
          "a value of %s has no '='. Write it like %s size=large".formatted(option, option));
    }
    return Map.entry(halves[0], halves[1]);
  }

  /** Reads a time zone's name, or a fixed offset. */
  public static ZoneId zone(String text) {
    try {
      return ZoneId.of(text);
    } catch (DateTimeException e) {
      throw new IllegalArgumentException(
          "unknown time zone: write it like Europe/Paris, UTC or +05:30", e);
    }
  }

  /** Reads queues with their weights, as in {@code urgent:3,bulk}. */
  public static Map<String, Integer> weights(String text) {
    Map<String, Integer> weights = new LinkedHashMap<>();
    for (String part : text.split(",", -1)) {
      String[] halves = part.split(":", 2);
      QueueName name = new QueueName(halves[0]);
      if (halves.length == 2 && !halves[1].matches("[0-9]{1,9}")) {
        throw CommandFailure.usage(
            "the weight of " + name + " is not a whole number. Write it like urgent:3,bulk:1");
      }
      if (weights.put(name.value(), halves.length == 2 ? Integer.parseInt(halves[1]) : 1) != null) {
        throw CommandFailure.usage(name + " is named twice");
      }
    }
    return weights;
  }

  /** Reads an ISO 8601 time. Without an offset it would mean another moment on another host. */
  public static Instant time(String text) {
    DateTimeFormatter format =
        new DateTimeFormatterBuilder()
            .parseCaseInsensitive()
            .append(DateTimeFormatter.ISO_LOCAL_DATE_TIME)
            .parseLenient() // Takes +01, +0100 and +01:00.
            .appendOffset("+HH", "Z")
            .toFormatter(Locale.ROOT)
            .withResolverStyle(ResolverStyle.STRICT);
    try {
      // The date command can put a space before the time, and a comma before the fraction.
      return OffsetDateTime.parse(text.replace(' ', 'T').replace(',', '.'), format).toInstant();
    } catch (DateTimeParseException e) {
      throw new IllegalArgumentException(
          "bad time: write a date, a time and an offset, like 2030-01-31T09:00:00Z or"
              + " 2030-01-31T10:00+01:00");
    }
  }

  /** Reads a message's id. {@link UUID#fromString} alone would take one that was cut short. */
  public static UUID id(String text) {
    if (!text.matches("\\p{XDigit}{8}(-\\p{XDigit}{4}){3}-\\p{XDigit}{12}")) {
      throw new IllegalArgumentException(
          "bad message id: copy all 36 characters from send or peek");
    }
    return UUID.fromString(text);
  }
}
