package io.okuri.engine.jobstate;

import static io.okuri.engine.value.Comparables.max;

import io.okuri.engine.lane.SizeLimits;
import io.okuri.engine.value.ObjectId;
import io.okuri.engine.value.Positions;
import java.time.Duration;
import java.time.Instant;
import java.util.List;
import java.util.Optional;
import java.util.stream.Stream;

/**
 * The finished jobs that a shard remembers.
 *
 * @param recent those that ride inside the manifest, oldest first
 * @param runs those that have spilled, oldest first
 * @param resultEpochs the epochs that have uploads of results. There may be millions of those, so a
 *     sweep lists an epoch's only once no record names any
 */
public record JobRecords(List<JobRecord> recent, List<JobRecordRun> runs, Positions resultEpochs) {
  public static final JobRecords NONE = new JobRecords(List.of(), List.of(), Positions.NONE);

  private static final Duration LEAST_SLACK = Duration.ofMinutes(1);

  public JobRecords {
    recent = List.copyOf(recent);
    runs = List.copyOf(runs);
  }

  /** How long a record may stay stored after it has been forgotten, so that many go together. */
  public static Duration slack(Duration keep) {
    return max(keep.dividedBy(8), LEAST_SLACK);
  }

  /** Without what has expired, was stamped far ahead of {@code now}, or is beyond the limit. */
  public JobRecords keptAt(Instant now, Optional<Duration> keep) {
    if (recent.isEmpty() && runs.isEmpty()) {
      return this;
    }
    Duration time = keep.orElse(Duration.ZERO);
    return new JobRecords(
        recent.stream().filter(record -> record.kept(time).contains(now)).toList(),
        runs.stream()
            .skip(Math.max(0, runs.size() - SizeLimits.RECORD_RUNS))
            .filter(run -> run.kept(time).contains(now))
            .toList(),
        resultEpochs);
  }

  /** Whether enough has expired to be worth a commit of its own. */
  public boolean isOverdue(Instant now, Duration keep) {
    Instant expired = now.minus(keep);
    return (!runs.isEmpty() && runs.get(0).lastFinish().isBefore(expired))
        || (!recent.isEmpty() && recent.get(0).finishedAt().plus(slack(keep)).isBefore(expired));
  }

  public JobRecords plus(List<JobRecord> more) {
    return new JobRecords(
        Stream.concat(recent.stream(), more.stream()).toList(),
        runs,
        resultEpochs.plus(Positions.of(resultEpochsOf(more).mapToLong(epoch -> epoch))));
  }

  public JobRecords withRuns(List<JobRecordRun> changed) {
    return new JobRecords(recent, changed, resultEpochs);
  }

  public long recentBytes() {
    return recent.stream().mapToLong(JobRecord::bytes).sum();
  }

  /** The uploads of results from before this epoch are named by no record. */
  public long firstResultEpoch() {
    return Stream.concat(
            resultEpochsOf(recent), runs.stream().flatMap(run -> run.firstResultEpoch().stream()))
        .reduce(Positions.LIMIT, Math::min);
  }

  public static Stream<Long> resultEpochsOf(List<JobRecord> records) {
    return records.stream().flatMap(record -> record.resultObject().stream()).map(ObjectId::epoch);
  }
}
