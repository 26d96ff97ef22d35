package io.okuri;

import java.time.Duration;
import java.util.regex.Matcher;
import java.util.regex.Pattern;
import org.jspecify.annotations.Nullable;

/** A number of messages in a second, a minute or an hour. An immutable value. */
public final class Rate {
  private static final int MAX_COUNT = 1_000_000_000;
  private static final Pattern TEXT = Pattern.compile("(-?[0-9]{1,18})/([smh])");

  private final int count;
  private final char unit;

  private Rate(long count, char unit) {
    this.count = (int) Checks.within("the rate", count, 1, MAX_COUNT);
    this.unit = unit;
  }

  /** So many messages in any second. */
  public static Rate perSecond(int count) {
    return new Rate(count, 's');
  }

  /** So many messages in any minute. */
  public static Rate perMinute(int count) {
    return new Rate(count, 'm');
  }

  /** So many messages in any hour. */
  public static Rate perHour(int count) {
    return new Rate(count, 'h');
  }

  /** Reads {@code 50/s}, {@code 50/m} or {@code 50/h}. */
  public static Rate parse(String text) {
    Matcher parts = TEXT.matcher(text);
    if (!parts.matches()) {
      throw new IllegalArgumentException(
          Checks.quoted(text) + " is not a rate. Write it as 50/s, 50/m or 50/h");
    }
    return new Rate(Long.parseLong(parts.group(1)), parts.group(2).charAt(0));
  }

  /** How many messages a period may have. */
  public int count() {
    return count;
  }

  /** A second, a minute or an hour. */
  public Duration period() {
    return Duration.ofSeconds(unit == 's' ? 1 : unit == 'm' ? 60 : 3600);
  }

  @Override
  public boolean equals(@Nullable Object other) {
    return other instanceof Rate that && count == that.count && unit == that.unit;
  }

  @Override
  public int hashCode() {
    return 31 * count + unit;
  }

  /** As {@link #parse} reads it. */
  @Override
  public String toString() {
    return count + "/" + unit;
  }
}
