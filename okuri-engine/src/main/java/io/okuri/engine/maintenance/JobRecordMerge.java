package io.okuri.engine.maintenance;

import io.okuri.DamagedObjectException;
import io.okuri.engine.format.JobRecordCodec;
import io.okuri.engine.jobstate.JobRecordRun;
import io.okuri.engine.jobstate.JobRecords;
import io.okuri.engine.lane.SizeLimits;
import io.okuri.engine.read.LoadedObjectReader;
import io.okuri.engine.transition.MaintenanceTransitions;
import io.okuri.engine.value.ObjectId;
import java.time.Duration;
import java.time.Instant;
import java.util.HashSet;
import java.util.IntSummaryStatistics;
import java.util.List;
import java.util.Optional;
import java.util.Set;

/**
 * Merges neighbouring runs of job records that are of like size and age. So there are few runs,
 * each record is rewritten only a few times, and a run still expires as a whole.
 */
final class JobRecordMerge implements MaintenanceTask {
  /** Runs that this node has found damaged. They stay as they are until they expire. */
  private final Set<ObjectId> damaged = new HashSet<>();

  @Override
  public boolean isNeeded(Input input) {
    boolean canWait = input.state().jobs().records().runs().size() < input.limits().lanes();
    return !(input.transientNode() && canWait) && newestMerge(input).isPresent();
  }

  @Override
  public boolean isReallyNeeded(Input input, LoadedObjectReader reader) {
    int known = damaged.size();
    LoadedObjectReader.forEach(
        newestMerge(input).orElse(List.of()),
        run -> {
          try {
            reader.jobRecords(run);
          } catch (DamagedObjectException alreadyReported) {
            damaged.add(run.object());
          }
        });
    return damaged.size() == known && newestMerge(input).isPresent();
  }

  @Override
  public Work plan(Input input, LoadedObjectReader reader) {
    List<JobRecordRun> runs = newestMerge(input).orElseThrow();
    JobRecordCodec.Encoded merged =
        JobRecordCodec.encode(
            runs.stream().flatMap(run -> reader.jobRecords(run).stream()).toList(),
            input.limits().recordBlockBytes());
    return new Work(
        ObjectId.Kind.RECORDS,
        merged.bytes(),
        object -> MaintenanceTransitions.merge(runs, merged.storedAs().apply(object)));
  }

  private Optional<List<JobRecordRun>> newestMerge(Input input) {
    List<JobRecordRun> runs = input.state().jobs().records().runs();
    for (int end = runs.size(); end > 1; end--) {
      int length = longestMergeBefore(end, runs, input);
      if (length > 0) {
        return Optional.of(runs.subList(end - length, end));
      }
    }
    return Optional.empty();
  }

  private int longestMergeBefore(int end, List<JobRecordRun> runs, Input input) {
    SizeLimits limits = input.limits();
    Duration slack = JobRecords.slack(input.state().settings().keep().orElse(Duration.ZERO));
    Instant newest = runs.get(end - 1).lastFinish();
    IntSummaryStatistics sizes = new IntSummaryStatistics();
    int longest = 0;
    for (int length = 1; length <= Math.min(end, limits.mergeLanes()); length++) {
      JobRecordRun run = runs.get(end - length);
      sizes.accept(run.size());
      if (sizes.getSum() > limits.recordRunBytes()
          || Duration.between(run.firstFinish(), newest).abs().compareTo(slack) > 0
          || damaged.contains(run.object())) {
        break;
      }
      boolean enough =
          length >= limits.mergeLanes() / 2 || 2 * sizes.getSum() > limits.recordRunBytes();
      boolean alike = 2L * sizes.getMax() <= sizes.getSum() + sizes.getMin();
      longest = length > 1 && enough && alike ? length : longest;
    }
    return longest;
  }
}
