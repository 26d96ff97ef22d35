package io.okuri.engine.transition;

import io.okuri.JobChange;
import io.okuri.OverloadedException;
import io.okuri.engine.hold.CancelMarks;
import io.okuri.engine.hold.Hold;
import io.okuri.engine.jobstate.JobRecord;
import io.okuri.engine.value.Positions;
import java.util.ArrayList;
import java.util.Collection;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.Set;
import java.util.TreeMap;
import java.util.function.Function;

/**
 * Cancels messages of one lane. One that no claim has is settled at once. One under a live claim
 * gets a {@linkplain CancelMarks mark}, and is settled as cancelled when that claim ends in any way
 * but an ack. Positions that are no longer in the lane have no effect in the result.
 *
 * @param evenIfClaimed false to leave alone those that have been claimed since they were found
 */
public record Cancellation(long incarnation, long lane, Positions positions, boolean evenIfClaimed)
    implements Transition<List<JobEffect>> {
  @Override
  public List<JobEffect> apply(ManifestDraft draft) {
    draft.definition().requireLive(incarnation);
    if (draft.findLane(lane).isEmpty()) {
      return List.of();
    }
    Positions fresh = draft.lane(lane).fresh().intersect(positions);
    requireRoomForGaps(draft, lane, fresh);
    Map<Hold, Positions> held = draft.holds().sharesOf(lane, positions);
    Set<Hold> kept = draft.liveAmong(held.keySet());
    JobRecorder recorder = JobRecorder.forCall(draft);
    recorder.discarded(lane, fresh, JobRecord.Outcome.CANCELLED);
    List<JobEffect> effects =
        new ArrayList<>(List.of(new JobEffect(fresh, JobChange.Outcome.CANCELLED)));
    List<Positions> removed = new ArrayList<>(List.of(fresh));
    Map<Long, Positions> marked = new TreeMap<>();
    held.forEach(
        (hold, some) -> {
          boolean claimed = hold.status() instanceof Hold.Claimed;
          boolean live = claimed && kept.contains(hold);
          if (hold.status() instanceof Hold.Leaving mark) {
            effects.add(JobEffect.ofLeaving(mark, some));
          } else if (evenIfClaimed || !live) {
            // The holder of a claim that has expired may still be at work, too.
            effects.add(
                new JobEffect(
                    some, claimed ? JobChange.Outcome.SIGNALLED : JobChange.Outcome.CANCELLED));
            if (live && draft.hasFormat2()) {
              marked.merge(hold.status().token(), some, Positions::plus);
            } else {
              recorder.cancelled(hold, some, hold.attempts());
              removed.add(some);
            }
          }
        });
    recorder.write();
    draft.discard(lane, Positions.union(removed));
    draft.put(draft.jobs().with(draft.jobs().cancelled().plus(marked)));
    return effects;
  }

  /**
   * Settles the marked messages of claims that are ending without an ack, and gives the others.
   *
   * @param tried whether their attempt counts
   */
  static Map<Hold, Positions> finishMarked(
      ManifestDraft draft,
      Map<Hold, Positions> ending,
      boolean tried,
      Function<ManifestDraft, JobRecorder> recorders) {
    CancelMarks marks = draft.jobs().cancelled();
    if (marks.isEmpty()) {
      return ending;
    }
    Map<Hold, Positions> marked = new LinkedHashMap<>(ending);
    marked.replaceAll(marks::among);
    marked.values().removeIf(Positions::isEmpty);
    if (marked.isEmpty()) {
      return ending;
    }
    JobRecorder recorder = recorders.apply(draft);
    marked.forEach(
        (hold, some) -> recorder.cancelled(hold, some, hold.attempts() - (tried ? 0 : 1)));
    recorder.write();
    marked.forEach(draft.holds()::remove);
    Map<Hold, Positions> others = new LinkedHashMap<>(ending);
    others.replaceAll((hold, some) -> some.minus(marks.among(hold, some)));
    others.values().removeIf(Positions::isEmpty);
    return others;
  }

  /** Settles the marked messages of holds that nobody keeps, and says whether there were any. */
  static boolean finishAbandoned(ManifestDraft draft, Collection<Hold> holds) {
    if (draft.jobs().cancelled().isEmpty()) {
      return false;
    }
    int before = draft.changes();
    Map<Hold, Positions> all = new LinkedHashMap<>();
    holds.forEach(hold -> all.put(hold, draft.holds().positionsOf(hold)));
    finishMarked(draft, all, /* tried= */ true, JobRecorder::forClaim);
    return draft.changes() > before;
  }

  /** Each message that is taken from the middle of a backlog leaves a gap in the manifest. */
  static boolean hasRoomForGaps(ManifestDraft draft, long laneId, Positions taken) {
    Positions fresh = draft.lane(laneId).fresh();
    long growth = HoldTable.gapBytes(fresh.minus(taken)) - HoldTable.gapBytes(fresh);
    return growth <= 0
        || growth + draft.lanes().stream().mapToLong(lane -> HoldTable.gapBytes(lane.fresh())).sum()
            <= draft.limits().claimBytes();
  }

  static void requireRoomForGaps(ManifestDraft draft, long laneId, Positions taken) {
    if (!hasRoomForGaps(draft, laneId, taken)) {
      throw new OverloadedException(
          "so many scattered messages have been taken out of the backlog that the manifest has no room for more gaps. Try again once workers have caught up");
    }
  }
}
