package io.okuri;

import java.time.Instant;
import java.util.Optional;
import java.util.UUID;

/** A schedule as its queue has it. */
public interface ScheduleStatus {
  /** The name that it was stored under. */
  String name();

  /** When it fires. */
  Schedule schedule();

  /** What each run sends. */
  Message message();

  /** Whether it is {@linkplain Schedules#pause paused}. */
  boolean paused();

  /** When it is next due, unless it is paused. That is in the past if no node is receiving. */
  Optional<Instant> next();

  /** When its last run was due. */
  Optional<Instant> last();

  /** The id of its last run. */
  Optional<UUID> lastId();
}
