package io.okuri.engine.jobstate;

import io.okuri.engine.value.Bytes;
import java.time.DateTimeException;
import java.time.Duration;
import java.time.Instant;
import java.util.Optional;
import java.util.UUID;

/**
 * A schedule in the root manifest.
 *
 * @param last its latest run
 */
public record StoredSchedule(
    String name,
    ScheduleRule rule,
    Template template,
    boolean paused,
    ScheduleCursor cursor,
    Optional<Run> last) {
  /** What each run sends: a record with no id and no time, and the time until it expires. */
  public record Template(Bytes record, Optional<Duration> expireAfter) {}

  /** A run, and where it is for as long as it is unsettled. It is never relocated. */
  public record Run(UUID id, Instant due, long lane, long position) {}

  /** What is to be done at a time. A node that cannot read the rule leaves it to the others. */
  public Optional<ScheduleCursor.Step> stepAt(Instant now) {
    try {
      return paused || !cursor.mayMoveAt(now) ? Optional.empty() : cursor.stepAt(now, rule.parse());
    } catch (DateTimeException | IllegalArgumentException unreadable) {
      return Optional.empty();
    }
  }

  public StoredSchedule with(ScheduleCursor moved) {
    return new StoredSchedule(name, rule, template, paused, moved, last);
  }

  public StoredSchedule with(Run latest) {
    return new StoredSchedule(name, rule, template, paused, cursor, Optional.of(latest));
  }

  public StoredSchedule withPaused(boolean changed) {
    return new StoredSchedule(name, rule, template, changed, cursor, last);
  }

  /** What its owner's choices take in a manifest. */
  public int bytes() {
    return name.length() + rule.cron().length() + template.record().length();
  }
}
