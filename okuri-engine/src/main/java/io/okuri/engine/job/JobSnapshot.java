package io.okuri.engine.job;

import io.okuri.QueueName;
import io.okuri.engine.shard.Shard;
import java.time.Instant;
import java.util.Comparator;
import java.util.Optional;
import java.util.stream.Stream;

/**
 * What one shard knows of a job.
 *
 * @param moves as in {@link JobKey}. Of several snapshots, the one with the most is the latest
 * @param target the queue that the job has gone on to, or is going to
 * @param place where the job is, while it is unsettled
 */
record JobSnapshot(JobView status, long moves, Optional<QueueName> target, Optional<Place> place) {
  /**
   * A position that is unsettled for as long as the job is there.
   *
   * @param endsAt when the job is to be ended, if nothing has happened to it by then
   */
  record Place(Shard shard, long lane, long position, Optional<Instant> endsAt) {}

  /** Whether there can be no later copy of the job, and no later record. */
  boolean isLastCopy() {
    return target.isEmpty();
  }

  /** Whether it was moved without having finished, so that only its target can say more. */
  boolean isElsewhere() {
    return target.isPresent() && !status.state().isFinished();
  }

  static Optional<JobSnapshot> latest(Stream<Optional<JobSnapshot>> snapshots) {
    return snapshots.flatMap(Optional::stream).max(Comparator.comparingLong(JobSnapshot::moves));
  }
}
