package io.okuri;

import java.time.Duration;
import java.time.Instant;
import java.time.LocalDate;
import java.time.LocalDateTime;
import java.time.LocalTime;
import java.time.ZoneOffset;
import java.time.temporal.ChronoUnit;
import java.time.zone.ZoneOffsetTransition;
import java.time.zone.ZoneRules;
import java.util.ArrayList;
import java.util.List;
import java.util.Locale;
import java.util.Map;
import java.util.Optional;
import java.util.stream.Stream;

/**
 * A cron expression, as {@link Schedule#cron(String)} describes it. Each field is the bits of the
 * values that it allows.
 *
 * @param eitherDay whether a day need match only one of {@code days} and {@code weekdays}
 */
record CronExpression(
    String text,
    long seconds,
    long minutes,
    long hours,
    long days,
    long months,
    long weekdays,
    boolean eitherDay) {
  private static final int MAX_BYTES = 512;
  private static final int SECONDS_A_DAY = 86_400;

  /** The rarest date, the 29th of February on a given weekday, comes within this many years. */
  private static final int YEARS_SEARCHED = 41;

  private static final Map<String, String> NAMED =
      Map.of(
          "@YEARLY", "0 0 1 1 *",
          "@ANNUALLY", "0 0 1 1 *",
          "@MONTHLY", "0 0 1 * *",
          "@WEEKLY", "0 0 * * 0",
          "@DAILY", "0 0 * * *",
          "@MIDNIGHT", "0 0 * * *",
          "@HOURLY", "0 * * * *");

  static CronExpression parse(String text) {
    try {
      String plain = Checks.text("the expression", text.strip().replaceAll("\\s+", " "), MAX_BYTES);
      CronExpression cron = ofFields(plain);
      if (cron.firstFrom(LocalDateTime.of(2000, 1, 1, 0, 0)).isEmpty()) {
        throw new IllegalArgumentException(
            "it never fires, since none of its months has such a day");
      }
      return cron;
    } catch (IllegalArgumentException e) {
      throw new IllegalArgumentException(
          "bad cron expression " + Checks.quoted(text) + ": " + e.getMessage(), e);
    }
  }

  /** Goes from one change of the zone's clocks to the next, since between them time is even. */
  Instant nextAfter(Instant time, ZoneRules zone) {
    boolean timeOfDay = Long.bitCount(hours) < 24;
    Instant from = time.truncatedTo(ChronoUnit.SECONDS).plusSeconds(1);
    Instant limit = from.plus(Duration.ofDays(366L * YEARS_SEARCHED));
    while (true) {
      ZoneOffset offset = zone.getOffset(from);
      LocalDateTime local = LocalDateTime.ofInstant(from, offset);
      ZoneOffsetTransition last = zone.previousTransition(from.plusSeconds(1));
      if (timeOfDay && last != null) {
        if (last.isOverlap() && local.isBefore(last.getDateTimeBefore())) {
          local = last.getDateTimeBefore();
        } else if (last.getInstant().equals(from)
            && firstFrom(last.getDateTimeBefore()).orElseThrow().isBefore(local)) {
          return from;
        }
      }
      Instant match = firstFrom(local).orElseThrow().toInstant(offset);
      ZoneOffsetTransition next = zone.nextTransition(from);
      if (next == null || match.isBefore(next.getInstant()) || from.isAfter(limit)) {
        return match;
      }
      from = next.getInstant();
    }
  }

  @Override
  public String toString() {
    return text;
  }

  private static CronExpression ofFields(String text) {
    String upper = text.toUpperCase(Locale.ROOT);
    List<String> fields = new ArrayList<>(List.of(NAMED.getOrDefault(upper, upper).split(" ")));
    if (fields.size() == 5) {
      fields.add(0, "0");
    } else if (fields.size() != 6) {
      throw new IllegalArgumentException(
          "it needs five fields (minute, hour, day of the month, month, day of the week), or six with the second first, and has "
              + fields.size());
    }
    return new CronExpression(
        text,
        CronField.SECOND.parse(fields.get(0)),
        CronField.MINUTE.parse(fields.get(1)),
        CronField.HOUR.parse(fields.get(2)),
        CronField.DAY.parse(fields.get(3)),
        CronField.MONTH.parse(fields.get(4)),
        CronField.WEEKDAY.parse(fields.get(5)),
        Stream.of(fields.get(3), fields.get(5)).noneMatch(field -> field.matches("[*?].*")));
  }

  private Optional<LocalDateTime> firstFrom(LocalDateTime start) {
    int second = start.toLocalTime().toSecondOfDay();
    for (LocalDate date = start.toLocalDate();
        date.getYear() <= start.getYear() + YEARS_SEARCHED;
        date = date.plusDays(1)) {
      int found = matches(date) ? firstSecondFrom(second) : SECONDS_A_DAY;
      if (found < SECONDS_A_DAY) {
        return Optional.of(date.atTime(LocalTime.ofSecondOfDay(found)));
      }
      second = 0;
    }
    return Optional.empty();
  }

  private int firstSecondFrom(int start) {
    int second = start;
    while (second < SECONDS_A_DAY) {
      int skip = !has(hours, second / 3600) ? 3600 : !has(minutes, second / 60 % 60) ? 60 : 1;
      if (skip == 1 && has(seconds, second % 60)) {
        break;
      }
      second += skip - second % skip;
    }
    return second;
  }

  private boolean matches(LocalDate date) {
    if (!has(months, date.getMonthValue())) {
      return false;
    }
    int day = date.getDayOfMonth();
    int weekday = date.getDayOfWeek().getValue();
    boolean byMonth =
        has(days, day) || (day == date.lengthOfMonth() && has(days, CronField.LAST_DAY));
    boolean byWeek =
        has(weekdays, CronField.weekdayBit(weekday, 0))
            || has(weekdays, CronField.weekdayBit(weekday, (day + 6) / 7))
            || (day + 7 > date.lengthOfMonth()
                && has(weekdays, CronField.weekdayBit(weekday, CronField.LAST_WEEK)));
    return eitherDay ? byMonth || byWeek : byMonth && byWeek;
  }

  private static boolean has(long bits, int value) {
    return (bits & (1L << value)) != 0;
  }
}
