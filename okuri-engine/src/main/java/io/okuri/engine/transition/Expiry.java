package io.okuri.engine.transition;

import io.okuri.engine.hold.Hold;
import io.okuri.engine.jobstate.JobRecord;
import io.okuri.engine.lane.Lane;
import io.okuri.engine.read.IndexEntries;
import io.okuri.engine.read.ReadBudget;
import io.okuri.engine.value.Positions;

/**
 * Ends the messages that have not started by their expiry. A claim that meets one clears the
 * stretch behind it too, so a backlog of them goes by the thousand, and a queue with none pays
 * nothing.
 */
final class Expiry {
  static final String ERROR = "it expired before it had started";

  private Expiry() {}

  /** Those of some unstarted positions that have expired. */
  static Positions among(ManifestDraft draft, long lane, Positions unstarted) {
    long now = draft.now().toEpochMilli();
    return IndexEntries.positionsOf(
        IndexEntries.at(
                draft.lane(lane),
                unstarted,
                summary -> summary.expiry().first() <= now,
                draft.reader())
            .stream()
            .filter(entry -> entry.metadata().isExpiredAt(draft.now())));
  }

  /**
   * Ends the expired messages of a stretch from one position on, and says whether there was room.
   */
  static boolean clearFrom(ManifestDraft draft, long laneId, long first) {
    return end(draft, laneId, inStretchFrom(draft, laneId, first));
  }

  /** As {@link #clearFrom}, anywhere in a backlog, where the gaps that it leaves may stay long. */
  static boolean clearInBacklog(ManifestDraft draft, long laneId, long first) {
    Positions expired = inStretchFrom(draft, laneId, first);
    return Cancellation.hasRoomForGaps(draft, laneId, expired) && end(draft, laneId, expired);
  }

  private static Positions inStretchFrom(ManifestDraft draft, long laneId, long first) {
    Lane lane = draft.lane(laneId);
    boolean recorded = draft.settings().dropExpired() && draft.settings().keep().isPresent();
    Positions stretch =
        lane.fresh()
            .plus(draft.holds().positionsIn(laneId, Hold::isUnstarted))
            .from(first)
            .take(recorded ? draft.limits().recordsAStep() : draft.limits().batchMessages());
    return among(draft, laneId, new ReadBudget(draft.limits()).affordable(lane, stretch));
  }

  private static boolean end(ManifestDraft draft, long laneId, Positions expired) {
    if (expired.isEmpty()) {
      return false;
    } else if (!draft.settings().dropExpired()) {
      return MoveTransitions.deadLetterUntried(draft, laneId, expired, ERROR);
    } else if (!JobRecorder.hasRoom(draft)) {
      return false;
    }
    JobRecorder recorder = JobRecorder.forClaim(draft);
    recorder.discarded(laneId, expired, JobRecord.Outcome.EXPIRED);
    recorder.write();
    draft.discard(laneId, expired);
    return true;
  }
}
