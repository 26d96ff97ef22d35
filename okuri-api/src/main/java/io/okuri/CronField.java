package io.okuri;

import static java.util.Objects.requireNonNull;

import java.util.List;
import java.util.regex.Matcher;
import java.util.regex.Pattern;

/** The fields of a cron expression, each of which reads its own text. */
enum CronField {
  SECOND("second", 0, 59, ""),
  MINUTE("minute", 0, 59, ""),
  HOUR("hour", 0, 23, ""),
  DAY("day of the month", 1, 31, ""),
  MONTH("month", 1, 12, "JAN FEB MAR APR MAY JUN JUL AUG SEP OCT NOV DEC"),
  WEEKDAY("day of the week", 0, 7, "SUN MON TUE WED THU FRI SAT");

  /** Among the days of the month, the bit for the last. */
  static final int LAST_DAY = 0;

  /** The week, for {@link #weekdayBit}, that means a month's last. */
  static final int LAST_WEEK = 6;

  private static final Pattern RANGE =
      Pattern.compile("(?:\\*|(\\w+)(?:-(\\w+))?)(?:/([0-9]{1,4}))?");
  private static final Pattern NTH_WEEKDAY = Pattern.compile("([0-7]|[A-Z]{3})(?:L|#([1-5]))");

  private final String title;
  private final int min;
  private final int max;
  private final String names;

  CronField(String title, int min, int max, String names) {
    this.title = title;
    this.min = min;
    this.max = max;
    this.names = names;
  }

  /** Among the days of the week, the bit for one in some week of the month, or with 0 in any. */
  static int weekdayBit(int day, int week) {
    return 8 * week + day % 7;
  }

  /** The values that upper-case text allows, as bits. */
  long parse(String text) {
    long bits = 0;
    for (String item :
        (text.equals("?") && (this == DAY || this == WEEKDAY) ? "*" : text).split(",", -1)) {
      bits |= parseItem(item);
    }
    return bits;
  }

  private long parseItem(String item) {
    Matcher nth = NTH_WEEKDAY.matcher(item);
    if (this == DAY && item.equals("L")) {
      return 1L << LAST_DAY;
    } else if (this == WEEKDAY && nth.matches()) {
      int week = nth.group(2) == null ? LAST_WEEK : Integer.parseInt(nth.group(2));
      return 1L << weekdayBit(value(requireNonNull(nth.group(1))), week);
    }
    Matcher range = RANGE.matcher(item);
    if (!range.matches()) {
      throw new IllegalArgumentException(
          Checks.quoted(item) + " is no " + title + ", range or step");
    }
    int step = range.group(3) == null ? 1 : Integer.parseInt(range.group(3));
    int first = range.group(1) == null ? min : value(range.group(1));
    boolean toEnd = range.group(1) == null || range.group(3) != null;
    int last = range.group(2) != null ? value(range.group(2)) : toEnd ? max : first;
    if (this == WEEKDAY && last == 0 && first > 0) {
      last = 7; // As in MON-SUN.
    }
    if (first > last) {
      throw new IllegalArgumentException("the range " + Checks.quoted(item) + " runs backwards");
    }
    Checks.within("the step of the " + title, step, 1, max - min + 1);
    long bits = 0;
    for (int value = first; value <= last; value += step) {
      bits |= 1L << (this == WEEKDAY ? weekdayBit(value, 0) : value);
    }
    return bits;
  }

  private int value(String text) {
    if (text.matches("[0-9]{1,9}")) {
      return (int) Checks.within("the " + title, Integer.parseInt(text), min, max);
    }
    int named = List.of(names.split(" ")).indexOf(text);
    if (named < 0) {
      throw new IllegalArgumentException(Checks.quoted(text) + " is no " + title);
    }
    return min + named;
  }
}
