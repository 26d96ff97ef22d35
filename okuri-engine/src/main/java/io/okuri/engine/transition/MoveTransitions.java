package io.okuri.engine.transition;

import io.okuri.QueueName;
import io.okuri.engine.hold.Hold;
import io.okuri.engine.hold.HoldOwner;
import io.okuri.engine.lane.DeliveryMetadata;
import io.okuri.engine.lane.Lane;
import io.okuri.engine.lane.Ordering;
import io.okuri.engine.manifest.SettingsRules;
import io.okuri.engine.manifest.Totals;
import io.okuri.engine.value.Positions;
import io.okuri.engine.value.TimeWindow;
import java.time.Duration;
import java.util.ArrayList;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.Set;

/**
 * The source's side of a move to another queue. Messages are first marked as leaving, which nothing
 * undoes, and are retired once the target has them.
 */
public final class MoveTransitions {
  /** How long other nodes leave a move to the one that began it. */
  private static final Duration HEAD_START = Duration.ofSeconds(30);

  private MoveTransitions() {}

  /**
   * Marks those of some positions that are still ready, and gives them.
   *
   * @param byGroup the positions, under the FIFO group whose order they must keep, or else under
   *     {@link DeliveryMetadata#NO_GROUP}
   * @param stuck the marks that may be given the new target
   */
  public static Transition<Positions> mark(
      long incarnation,
      long laneId,
      Map<Long, Positions> byGroup,
      QueueName target,
      Set<Hold> stuck) {
    return draft -> {
      draft.definition().requireLive(incarnation);
      if (draft.findLane(laneId).isEmpty()) {
        return Positions.NONE;
      }
      Set<Hold> kept = draft.liveAmong(draft.holds().asMap().keySet());
      Cancellation.finishAbandoned(draft, draft.holds().matching(hold -> !kept.contains(hold)));
      Lane lane = draft.lane(laneId);
      Set<Long> behind = EarlierInLog.groupsAmong(List.of(lane), draft);
      Positions positions =
          Positions.union(
              byGroup.entrySet().stream()
                  .filter(group -> !behind.contains(group.getKey()))
                  .map(Map.Entry::getValue)
                  .toList());
      Positions ready =
          inOrder(
              draft,
              byGroup,
              lane.fresh()
                  .plus(draft.state().held(laneId, hold -> !kept.contains(hold)))
                  .intersect(positions));
      if (!draft.holds().fits(ready, draft.limits().splitBytes())
          || HoldTable.gapBytes(lane.fresh().minus(ready)) > draft.limits().claimBytes()) {
        throw new ManifestFullException();
      }
      if (!ready.isEmpty()) {
        draft.discard(laneId, ready);
        draft
            .holds()
            .add(leaving(draft, laneId, 0, draft.newToken(), target, Optional.empty()), ready);
      }
      Positions marked = ready;
      for (Hold hold :
          draft.holds().matching(hold -> hold.lane() == laneId && stuck.contains(hold))) {
        marked = marked.plus(redirect(draft, hold, positions, target));
      }
      return marked;
    };
  }

  /** Settles leaving messages that a target now has. */
  public static Transition<Long> retire(long incarnation, long lane, Positions positions) {
    return draft -> {
      draft.definition().requireLive(incarnation);
      Map<Hold, Positions> leaving = draft.holds().sharesOf(lane, positions);
      leaving.keySet().removeIf(hold -> !hold.isLeaving());
      JobRecorder recorder = JobRecorder.forCall(draft);
      leaving.forEach(recorder::left);
      recorder.write();
      leaving.forEach(draft.holds()::remove);
      return leaving.values().stream().mapToLong(Positions::size).sum();
    };
  }

  /** Whether a hold is a claim on its messages' last attempt. */
  static boolean isExhausted(ManifestDraft draft, Hold hold) {
    return hold.status() instanceof Hold.Claimed
        && SettingsRules.exhausts(hold.attempts(), draft.settings());
  }

  static boolean deadLetterExpired(ManifestDraft draft, Hold hold) {
    return deadLetter(draft, hold, draft.holds().positionsOf(hold), Hold.Claimed.EXPIRED);
  }

  /** Marks claimed positions as dead letters, unless the manifest has no room just now. */
  static boolean deadLetter(ManifestDraft draft, Hold hold, Positions positions, String error) {
    HoldTable holds = draft.holds();
    QueueName target = draft.settings().deadLetterQueue();
    Hold dead =
        leaving(
            draft, hold.lane(), hold.attempts(), hold.status().token(), target, Optional.of(error));
    // One mark always fits, since moving its messages may be the only way to make room.
    boolean fits =
        holds.canMove(hold, dead, positions, draft.limits().splitBytes())
            || holds.matching(Hold::isLeaving).isEmpty();
    if (fits) {
      holds.move(hold, dead, positions);
      draft.count(Totals.ofFailed(positions.size()).plus(Totals.ofDeadLettered(positions.size())));
    }
    return fits;
  }

  /** As {@link #deadLetter}, for messages that are fresh or wait with no attempt spent. */
  static boolean deadLetterUntried(
      ManifestDraft draft, long lane, Positions positions, String error) {
    HoldTable holds = draft.holds();
    boolean fits =
        holds.fits(positions, draft.limits().claimBytes())
            || holds.matching(Hold::isLeaving).isEmpty();
    if (fits) {
      draft.discard(lane, positions);
      holds.add(
          leaving(
              draft,
              lane,
              0,
              draft.newToken(),
              draft.settings().deadLetterQueue(),
              Optional.of(error)),
          positions);
      draft.count(Totals.ofDeadLettered(positions.size()));
    }
    return fits;
  }

  /** Leaves out what would overtake a message of its group that stays. */
  private static Positions inOrder(
      ManifestDraft draft, Map<Long, Positions> byGroup, Positions ready) {
    List<Positions> overtaking = new ArrayList<>();
    Ordering ordering = draft.definition().ordering();
    for (Hold hold :
        draft.holds().matching(h -> ordering.keyOf(h.group()) != DeliveryMetadata.NO_GROUP)) {
      Positions staying = draft.holds().positionsOf(hold).minus(ready);
      if (!staying.isEmpty()) {
        overtaking.add(byGroup.getOrDefault(hold.group(), Positions.NONE).from(staying.first()));
      }
    }
    return ready.minus(Positions.union(overtaking));
  }

  private static Positions redirect(
      ManifestDraft draft, Hold hold, Positions positions, QueueName target) {
    Positions part = draft.holds().positionsOf(hold).intersect(positions);
    Hold.Leaving old = (Hold.Leaving) hold.status();
    draft
        .holds()
        .move(
            hold,
            leaving(draft, hold.lane(), hold.attempts(), old.token(), target, old.error()),
            part);
    return part;
  }

  private static Hold leaving(
      ManifestDraft draft,
      long lane,
      int attempts,
      long token,
      QueueName target,
      Optional<String> error) {
    return new Hold(
        lane,
        attempts,
        DeliveryMetadata.NO_GROUP,
        TimeWindow.lasting(HEAD_START, draft.now()),
        new Hold.Leaving(token, HoldOwner.of(draft.writer()), target, error));
  }
}
