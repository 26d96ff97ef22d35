package io.okuri;

import static java.util.Objects.requireNonNull;

import java.time.Duration;
import java.time.Instant;
import java.time.ZoneId;
import java.util.Optional;
import org.jspecify.annotations.Nullable;

/**
 * When a recurring job runs. An immutable value.
 *
 * <pre>{@code
 * Schedule.cron("30 2 * * MON-FRI").withZone(ZoneId.of("Europe/Paris"))
 * Schedule.every(Duration.ofMinutes(5))
 * }</pre>
 */
public final class Schedule {
  /** The attribute in which a run has the name of its schedule. */
  public static final String NAME_ATTRIBUTE = "okuri.schedule";

  /** The attribute in which a run has the time that it was due, in ISO 8601. */
  public static final String SCHEDULED_FOR_ATTRIBUTE = "okuri.scheduledFor";

  /** With an interval of zero if it has an expression. */
  private record Values(
      Optional<CronExpression> cron,
      Duration interval,
      ZoneId zone,
      boolean overlap,
      boolean catchUp) {}

  private final Values values;

  private Schedule(Values values) {
    this.values = values;
  }

  /**
   * Fires when a cron expression matches, in UTC. It has five fields (minute, hour, day of the
   * month, month, day of the week), or six with the second first, or is a name such as {@code
   * @daily}.
   *
   * <p>A field is {@code *}, or a list of values and ranges, each with an optional {@code /step}.
   * Months and days of the week have three-letter names, and Sunday is 0 or 7. The last day of the
   * month is {@code L}, its last Friday {@code FRIL}, and its second Friday {@code FRI#2}. If
   * neither field of days begins with {@code *} or is {@code ?}, a day need match only one.
   *
   * @throws IllegalArgumentException if it is malformed, or never fires
   */
  public static Schedule cron(String expression) {
    return new Schedule(
        new Values(
            Optional.of(CronExpression.parse(expression)),
            Duration.ZERO,
            ZoneId.of("UTC"),
            false,
            true));
  }

  /**
   * Fires at each multiple of an interval, of a second or more, since 1970. So every hour means on
   * the hour in UTC, whenever the schedule was stored.
   */
  public static Schedule every(Duration interval) {
    Checks.within("the interval", interval, Duration.ofSeconds(1), QueueSettings.MAX_DELAY);
    return new Schedule(
        new Values(
            Optional.empty(),
            Duration.ofMillis(interval.toMillis()),
            ZoneId.of("UTC"),
            false,
            true));
  }

  /**
   * Reads the expression by a time zone's clocks. A time of day runs once when they go back, and
   * just after the gap when they go forward. An expression for every hour follows the time that
   * really passes.
   *
   * @throws IllegalArgumentException if this schedule has an interval
   */
  public Schedule withZone(ZoneId zone) {
    if (values.cron.isEmpty()) {
      throw new IllegalArgumentException("an interval has no time zone. Use a cron expression");
    }
    return new Schedule(
        new Values(
            values.cron, values.interval, requireNonNull(zone), values.overlap, values.catchUp));
  }

  /** Whether a run is sent while the last is unfinished. By default it is skipped. */
  public Schedule withOverlap(boolean overlap) {
    return new Schedule(
        new Values(values.cron, values.interval, values.zone, overlap, values.catchUp));
  }

  /**
   * Whether the latest missed run is made up after a time in which no node was receiving. By
   * default it is. If not, a run that would be over a minute late is skipped.
   */
  public Schedule withCatchUp(boolean catchUp) {
    return new Schedule(
        new Values(values.cron, values.interval, values.zone, values.overlap, catchUp));
  }

  /** See {@link #cron(String)}. */
  public Optional<String> cron() {
    return values.cron.map(CronExpression::toString);
  }

  /** See {@link #every}. */
  public Optional<Duration> interval() {
    return values.cron.isEmpty() ? Optional.of(values.interval) : Optional.empty();
  }

  /** See {@link #withZone}. */
  public ZoneId zone() {
    return values.zone;
  }

  /** See {@link #withOverlap}. */
  public boolean overlap() {
    return values.overlap;
  }

  /** See {@link #withCatchUp}. */
  public boolean catchUp() {
    return values.catchUp;
  }

  /** The first time after this one at which it fires. */
  public Instant nextAfter(Instant time) {
    if (values.cron.isPresent()) {
      return values.cron.get().nextAfter(time, values.zone.getRules());
    }
    long millis = values.interval.toMillis();
    return Instant.ofEpochMilli((Math.floorDiv(time.toEpochMilli(), millis) + 1) * millis);
  }

  @Override
  public boolean equals(@Nullable Object other) {
    return other instanceof Schedule that && values.equals(that.values);
  }

  @Override
  public int hashCode() {
    return values.hashCode();
  }

  @Override
  public String toString() {
    return cron()
        .map(text -> text + " in " + values.zone)
        .orElseGet(() -> "every " + Durations.format(values.interval));
  }
}
