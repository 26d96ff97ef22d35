package io.okuri.engine.transition;

import io.okuri.engine.model.Hold;
import io.okuri.engine.model.Positions;
import io.okuri.engine.model.SettingsRules;
import io.okuri.engine.read.ReadBudget;

/**
 * Decides how much of what a selector has chosen one claim may have: within the receiver's count
 * and bytes, its lot of suspects, and the manifest's room. It changes nothing in the draft.
 *
 * <p>One message that kills its process spends an attempt of all that were claimed with it. So
 * those whose claim has expired twice, or that have one attempt left, are <em>suspects</em>. A
 * receiver has one lot of them at a time, and the lots shrink with each expiry. They grow again as
 * suspects are settled, since an outage expires innocent messages by the thousand. On the last
 * attempt a lot is always one message, so that only the culprit becomes a dead letter.
 */
final class ClaimAdmission {
  private final ManifestDraft draft;
  private final long suspectAllowance;
  private final ReadBudget budget;
  private long messagesLeft;
  private long suspects;
  private long smallestSuspectBatch = Long.MAX_VALUE;
  private boolean outOfBytes;

  ClaimAdmission(ManifestDraft draft, ClaimRequest request, long suspectAllowance) {
    this.draft = draft;
    this.suspectAllowance = suspectAllowance;
    this.budget = new ReadBudget(draft.limits(), request.maxBytes());
    this.messagesLeft = request.max();
    this.suspects = request.suspectsHeld();
  }

  /** How many more messages the claim may have. */
  long messagesLeft() {
    return outOfBytes ? 0 : messagesLeft;
  }

  boolean admitsFresh() {
    return messagesLeft() > 0 && draft.hasRoomForNewClaim();
  }

  /** As many of {@code positions}, from the first, as the receiver has room for. */
  Positions affordable(long lane, Positions positions) {
    Positions affordable = budget.affordable(draft.lane(lane), positions.take(messagesLeft));
    outOfBytes |= affordable.isEmpty() && !positions.isEmpty();
    return affordable;
  }

  /** As many of a hold's {@code positions}, from the first, as may be taken over. */
  Positions admitHeld(Hold hold, Positions positions) {
    Positions admitted =
        affordable(
            hold.lane(),
            isSuspect(hold)
                ? positions.take(Math.max(0, suspectBatchSize(hold) - suspects))
                : positions);
    if (!draft.holds().canSplit(hold, admitted, draft.limits().splitBytes())) {
      // The reserve holds single messages only, which any receiver can take over in turn.
      admitted = admitted.take(1);
    }
    return draft.holds().canSplit(hold, admitted, draft.limits().takeOverBytes())
        ? admitted
        : Positions.NONE;
  }

  /**
   * As many affordable fresh positions, from the first, as one more hold can have while all holds
   * stay within {@code holdBytes}.
   */
  Positions admitFresh(Positions positions, int holdBytes) {
    Positions admitted = positions;
    while (!admitted.isEmpty() && !draft.holds().fits(admitted, holdBytes)) {
      admitted = admitted.take(admitted.size() / 2);
    }
    return admitted;
  }

  boolean isSuspect(Hold hold) {
    return hold.status() instanceof Hold.Claimed && (hold.attempts() >= 2 || isNextLast(hold));
  }

  /** Counts positions of a lane that have been granted. */
  void count(long lane, Positions granted) {
    messagesLeft -= granted.size();
    budget.spend(draft.lane(lane), granted);
  }

  /** Counts positions that have been taken over from a hold. */
  void count(Hold from, Positions granted) {
    count(from.lane(), granted);
    if (isSuspect(from)) {
      suspects += granted.size();
      smallestSuspectBatch = suspectBatchSize(from);
    }
  }

  /** 512 after two attempts, then 64, 8 and 1, unless the receiver has earned more. */
  private long suspectBatchSize(Hold suspect) {
    long usual = 1L << (3 * Math.max(0, 5 - suspect.attempts()));
    return Math.min(
        smallestSuspectBatch, isNextLast(suspect) ? 1 : Math.max(usual, suspectAllowance));
  }

  private boolean isNextLast(Hold hold) {
    return SettingsRules.exhausts(hold.attempts() + 1, draft.settings());
  }
}
