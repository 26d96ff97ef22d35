package io.okuri.engine.transition;

import io.okuri.engine.hold.ClaimedPosition;
import io.okuri.engine.hold.Hold;
import io.okuri.engine.jobstate.JobRecord;
import io.okuri.engine.jobstate.JobResult;
import io.okuri.engine.lane.IndexEntry;
import io.okuri.engine.lane.Lane;
import io.okuri.engine.read.IndexEntries;
import io.okuri.engine.read.RecordReadResult;
import io.okuri.engine.read.UnreadableMessages;
import io.okuri.engine.value.JobKey;
import io.okuri.engine.value.Positions;
import java.time.Instant;
import java.util.ArrayList;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.function.BiFunction;

/**
 * Gathers the records of the jobs that one transition ends, if the queue keeps any. All is read
 * before the draft is changed.
 */
final class JobRecorder {
  private final ManifestDraft draft;
  private final boolean keeps;
  private final boolean mustRead;
  private final List<JobRecord> records = new ArrayList<>();

  private JobRecorder(ManifestDraft draft, boolean mustRead) {
    this.draft = draft;
    this.keeps = draft.settings().keep().isPresent();
    this.mustRead = mustRead;
  }

  /** For a call that can be made again: it waits for room, and fails if a read is refused. */
  static JobRecorder forCall(ManifestDraft draft) {
    requireRoom(draft);
    return new JobRecorder(draft, true);
  }

  static void requireRoom(ManifestDraft draft) {
    if (!hasRoom(draft)) {
      throw new ManifestFullException(
          "the records of finished jobs are not being written out fast enough");
    }
  }

  /** For a claim, which one unreadable message must not stop. That job gets no record. */
  static JobRecorder forClaim(ManifestDraft draft) {
    return new JobRecorder(draft, false);
  }

  static boolean hasRoom(ManifestDraft draft) {
    return draft.settings().keep().isEmpty()
        || draft.jobs().records().recentBytes() < draft.limits().recentRecordBytes();
  }

  /** Notes that the messages of a claim were acked. */
  void succeeded(Hold claim, Positions positions, Map<ClaimedPosition, JobResult> results) {
    add(
        claim.lane(),
        positions,
        (entry, key) ->
            ended(
                key,
                JobRecord.Outcome.SUCCEEDED,
                claim.attempts(),
                startOf(claim),
                Optional.ofNullable(
                    results.get(new ClaimedPosition(claim.status().token(), entry.position())))));
  }

  /** Notes that held messages were cancelled, having been tried so often. */
  void cancelled(Hold hold, Positions positions, int attempts) {
    Optional<Instant> start = attempts == hold.attempts() ? startOf(hold) : Optional.empty();
    add(
        hold.lane(),
        positions,
        (entry, key) -> ended(key, JobRecord.Outcome.CANCELLED, attempts, start, Optional.empty()));
  }

  /** Notes that messages which no claim has were cancelled or dropped. */
  void discarded(long lane, Positions positions, JobRecord.Outcome outcome) {
    add(
        lane,
        positions,
        (entry, key) ->
            ended(key, outcome, entry.metadata().attempts(), Optional.empty(), Optional.empty()));
  }

  /** Notes that leaving messages have arrived in their target. */
  void left(Hold mark, Positions positions) {
    add(mark.lane(), positions, (entry, key) -> JobRecord.ofLeaving(key, mark, draft.now()));
  }

  void write() {
    if (!records.isEmpty()) {
      draft.put(draft.jobs().with(draft.jobs().records().plus(records)));
    }
  }

  private JobRecord ended(
      JobKey key,
      JobRecord.Outcome outcome,
      int attempts,
      Optional<Instant> start,
      Optional<JobResult> result) {
    Optional<String> error =
        outcome == JobRecord.Outcome.EXPIRED ? Optional.of(Expiry.ERROR) : Optional.empty();
    return new JobRecord(
        key, outcome, attempts, start, draft.now(), error, Optional.empty(), result);
  }

  private static Optional<Instant> startOf(Hold hold) {
    return hold.status() instanceof Hold.Claimed claimed
        ? Optional.of(claimed.since())
        : Optional.empty();
  }

  private void add(
      long laneId, Positions positions, BiFunction<IndexEntry, JobKey, JobRecord> record) {
    if (!keeps || positions.isEmpty()) {
      return;
    }
    Lane lane = draft.lane(laneId);
    List<IndexEntry> entries = IndexEntries.at(lane, positions, draft.reader());
    // An index that was written before the queue kept records has no ids.
    Positions unnamed =
        positions.minus(
            IndexEntries.positionsOf(
                entries.stream().filter(entry -> entry.metadata().job().key().isPresent())));
    RecordReadResult read = RecordReadResult.of(lane, unnamed, draft.reader());
    for (UnreadableMessages loss : read.losses()) {
      if (mustRead && loss.isRefusal()) {
        throw loss.cause();
      }
    }
    Map<Long, RecordReadResult.Found> messages = read.byPosition();
    for (IndexEntry entry : entries) {
      entry
          .metadata()
          .job()
          .key()
          .or(
              () ->
                  Optional.ofNullable(messages.get(entry.position()))
                      .map(found -> found.record().key()))
          .ifPresent(key -> records.add(record.apply(entry, key)));
    }
  }
}
