package io.okuri;

import java.util.List;
import java.util.Optional;
import java.util.UUID;

/**
 * A queue's recurring jobs. They are stored with the queue, and any node that receives from it
 * sends each run, once for all nodes. They need {@linkplain QueueOptions#withFormat format 2}.
 *
 * <pre>{@code
 * reports.schedules().put("nightly", Schedule.cron("0 3 * * *"), Message.of("all"));
 * }</pre>
 */
public interface Schedules {
  /** The most schedules of one queue. */
  int MAX_SCHEDULES = 256;

  /**
   * Stores a schedule, or replaces the one of that name. Every replica may do so at every start:
   * storing what is there changes nothing, and a paused one stays paused. A new time never fires
   * for the past.
   *
   * @param name 1 to 80 ASCII letters, digits, {@code -}, {@code _} and {@code .}
   * @param message what each run sends: up to 16 KiB, with no delay and no dedup key
   * @throws IllegalArgumentException if the queue would refuse the message, or is a FIFO queue with
   *     several shards
   * @throws SettingsConflictException if the queue has format 1, or would have more than {@link
   *     #MAX_SCHEDULES} schedules or 64 KiB of them
   */
  ScheduleStatus put(String name, Schedule schedule, Message message);

  /** The schedules, in order of name. */
  List<ScheduleStatus> list();

  /** Stops a schedule from firing, and says false if there is none of that name. */
  boolean pause(String name);

  /** Has a schedule fire again from its next time, and says false if there is none. */
  boolean resume(String name);

  /**
   * Sends an extra run now, even if the schedule is paused or its last run is unfinished.
   *
   * @return the run's id, or nothing if there is no such schedule
   */
  Optional<UUID> runNow(String name);

  /** Removes a schedule, and says false if there was none. Runs that it has sent stay. */
  boolean remove(String name);
}
