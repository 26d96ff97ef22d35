package io.okuri.engine.maintenance;

import io.okuri.engine.format.JobRecordCodec;
import io.okuri.engine.jobstate.JobRecord;
import io.okuri.engine.jobstate.JobRecords;
import io.okuri.engine.read.LoadedObjectReader;
import io.okuri.engine.transition.MaintenanceTransitions;
import io.okuri.engine.value.ObjectId;
import java.time.Duration;
import java.time.Instant;
import java.util.List;

/** Moves job records out of the manifest to a run. It reads nothing, since acks may be waiting. */
final class JobRecordSpill implements MaintenanceTask {
  @Override
  public boolean isNeeded(Input input) {
    return input.state().jobs().records().recentBytes() >= input.limits().spillRecordBytes();
  }

  @Override
  public boolean isUrgent() {
    return true;
  }

  @Override
  public Work plan(Input input, LoadedObjectReader reader) {
    List<JobRecord> recent = input.state().jobs().records().recent();
    // A run lasts as long as its last record, so it has only those of one stretch of time.
    Duration slack = JobRecords.slack(input.state().settings().keep().orElse(Duration.ZERO));
    Instant first = recent.get(0).finishedAt();
    List<JobRecord> spilled =
        recent.stream()
            .filter(
                record -> Duration.between(first, record.finishedAt()).abs().compareTo(slack) <= 0)
            .toList();
    JobRecordCodec.Encoded run = JobRecordCodec.encode(spilled, input.limits().recordBlockBytes());
    return new Work(
        ObjectId.Kind.RECORDS,
        run.bytes(),
        object -> MaintenanceTransitions.spill(spilled, run.storedAs().apply(object)));
  }
}
