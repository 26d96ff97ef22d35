package io.okuri.engine.transition;

import io.okuri.JobChange;
import io.okuri.engine.hold.Hold;
import io.okuri.engine.lane.DeliveryMetadata;
import io.okuri.engine.lane.IndexEntry;
import io.okuri.engine.read.IndexEntries;
import io.okuri.engine.value.Positions;
import io.okuri.engine.value.TimeWindow;
import java.util.ArrayList;
import java.util.List;
import java.util.Map;
import java.util.Set;
import java.util.TreeMap;

/**
 * Makes waiting messages of one lane ready, with the attempts that they have spent. Positions that
 * are no longer in the lane have no effect in the result.
 */
public record RetryNow(long incarnation, long lane, Positions positions)
    implements Transition<List<JobEffect>> {
  @Override
  public List<JobEffect> apply(ManifestDraft draft) {
    draft.definition().requireLive(incarnation);
    if (draft.findLane(lane).isEmpty()) {
      return List.of();
    }
    Map<Hold, Positions> held = draft.holds().sharesOf(lane, positions);
    Set<Hold> kept = draft.liveAmong(held.keySet());
    List<JobEffect> effects = new ArrayList<>(readyFresh(draft));
    held.forEach(
        (hold, some) ->
            effects.add(
                hold.status()
                    .match(
                        claimed ->
                            new JobEffect(
                                some,
                                kept.contains(hold)
                                    ? JobChange.Outcome.IN_FLIGHT
                                    : JobChange.Outcome.READY),
                        waiting -> endWait(draft, hold, some),
                        leaving -> JobEffect.ofLeaving(leaving, some))));
    return effects;
  }

  /** Those that are not due get a hold that hides nothing, which a claim takes first. */
  private List<JobEffect> readyFresh(ManifestDraft draft) {
    Positions fresh = draft.lane(lane).fresh().intersect(positions);
    List<IndexEntry> entries = IndexEntries.allAt(draft.lane(lane), fresh, draft.reader());
    Map<Integer, Positions.Builder> byAttempts = new TreeMap<>();
    List<IndexEntry> hidden =
        entries.stream().filter(entry -> entry.metadata().hidden().contains(draft.now())).toList();
    Positions notDue = IndexEntries.positionsOf(hidden.stream());
    if (draft.settings().fifo()) {
      return List.of(
          new JobEffect(fresh.minus(notDue), JobChange.Outcome.READY),
          new JobEffect(notDue, JobChange.Outcome.DELAYED));
    }
    Cancellation.requireRoomForGaps(draft, lane, notDue);
    hidden.forEach(
        entry ->
            byAttempts
                .computeIfAbsent(entry.metadata().attempts(), n -> new Positions.Builder())
                .add(entry.position()));
    draft.discard(lane, notDue);
    byAttempts.forEach(
        (attempts, some) -> {
          if (!draft.holds().fits(some.build(), draft.limits().claimBytes())) {
            throw new ManifestFullException();
          }
          Hold.Waiting waiting = new Hold.Waiting(draft.newToken());
          draft
              .holds()
              .add(
                  new Hold(lane, attempts, DeliveryMetadata.NO_GROUP, TimeWindow.NEVER, waiting),
                  some.build());
        });
    return List.of(new JobEffect(fresh, JobChange.Outcome.READY));
  }

  private static JobEffect endWait(ManifestDraft draft, Hold hold, Positions some) {
    if (draft.settings().fifo()) {
      // A group is delivered only once none of its messages waits.
      for (Hold ofGroup : draft.holds().ofGroup(hold.group())) {
        if (ofGroup.status() instanceof Hold.Waiting) {
          draft
              .holds()
              .move(
                  ofGroup,
                  ofGroup.withHidden(TimeWindow.NEVER),
                  draft.holds().positionsOf(ofGroup));
        }
      }
      return new JobEffect(some, JobChange.Outcome.READY);
    }
    Hold ready = hold.withHidden(TimeWindow.NEVER);
    if (!draft.holds().canMove(hold, ready, some, draft.limits().splitBytes())) {
      throw new ManifestFullException();
    }
    draft.holds().move(hold, ready, some);
    return new JobEffect(some, JobChange.Outcome.READY);
  }
}
