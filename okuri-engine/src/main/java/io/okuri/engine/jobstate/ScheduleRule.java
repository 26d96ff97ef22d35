package io.okuri.engine.jobstate;

import io.okuri.Schedule;
import java.time.Duration;
import java.time.ZoneId;

/**
 * A {@link Schedule} as it is stored. It is parsed only when it is due, since every node reads
 * every manifest.
 *
 * @param cron or empty, if it has an interval
 */
public record ScheduleRule(
    String cron, String zone, Duration interval, boolean overlap, boolean catchUp) {
  public static ScheduleRule of(Schedule schedule) {
    return new ScheduleRule(
        schedule.cron().orElse(""),
        schedule.zone().getId(),
        schedule.interval().orElse(Duration.ZERO),
        schedule.overlap(),
        schedule.catchUp());
  }

  /** Throws a {@link DateTimeException} on a JDK that is too old to know the zone. */
  public Schedule parse() {
    return (cron.isEmpty()
            ? Schedule.every(interval)
            : Schedule.cron(cron).withZone(ZoneId.of(zone)))
        .withOverlap(overlap)
        .withCatchUp(catchUp);
  }

  public boolean hasTimesOf(ScheduleRule other) {
    return cron.equals(other.cron) && zone.equals(other.zone) && interval.equals(other.interval);
  }
}
