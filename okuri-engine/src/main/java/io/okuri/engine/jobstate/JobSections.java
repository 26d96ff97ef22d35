package io.okuri.engine.jobstate;

import io.okuri.engine.hold.CancelMarks;
import io.okuri.engine.hold.RetryErrors;
import java.util.Comparator;
import java.util.List;
import java.util.Optional;
import java.util.stream.Stream;

/**
 * The sections of a manifest that are about jobs.
 *
 * @param schedules in order of name, and only in the root shard
 */
public record JobSections(
    JobRecords records, CancelMarks cancelled, RetryErrors errors, List<StoredSchedule> schedules) {
  public static final JobSections NONE =
      new JobSections(JobRecords.NONE, CancelMarks.NONE, RetryErrors.NONE, List.of());

  public JobSections {
    schedules = List.copyOf(schedules);
  }

  public JobSections with(JobRecords changed) {
    return new JobSections(changed, cancelled, errors, schedules);
  }

  public JobSections with(CancelMarks changed) {
    return new JobSections(records, changed, errors, schedules);
  }

  public JobSections with(RetryErrors changed) {
    return new JobSections(records, cancelled, changed, schedules);
  }

  public JobSections withSchedules(List<StoredSchedule> changed) {
    return new JobSections(records, cancelled, errors, changed);
  }

  public Optional<StoredSchedule> schedule(String name) {
    return schedules.stream().filter(schedule -> schedule.name().equals(name)).findAny();
  }

  /** With a schedule added or replaced. */
  public JobSections with(StoredSchedule schedule) {
    return withSchedules(
        Stream.concat(without(schedule.name()).schedules.stream(), Stream.of(schedule))
            .sorted(Comparator.comparing(StoredSchedule::name))
            .toList());
  }

  public JobSections without(String name) {
    return withSchedules(
        schedules.stream().filter(schedule -> !schedule.name().equals(name)).toList());
  }
}
