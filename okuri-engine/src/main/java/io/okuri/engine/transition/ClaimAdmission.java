package io.okuri.engine.transition;

import io.okuri.engine.hold.Hold;
import io.okuri.engine.hold.RateWindow;
import io.okuri.engine.manifest.SettingsRules;
import io.okuri.engine.read.ReadBudget;
import io.okuri.engine.value.Positions;
import java.util.OptionalInt;

/**
 * Decides how much of what a selector has chosen one claim may have: within the receiver's count
 * and bytes, its lot of suspects, the queue's limits and the manifest's room. It changes nothing in
 * the draft.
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
  private final TenantLimit tenants;
  private long messagesLeft;
  private long granted;
  private long suspects;
  private long smallestSuspectBatch = Long.MAX_VALUE;
  private boolean outOfBytes;

  ClaimAdmission(
      ManifestDraft draft, ClaimRequest request, long suspectAllowance, InFlight inFlight) {
    this.draft = draft;
    this.suspectAllowance = suspectAllowance;
    this.budget = new ReadBudget(draft.limits(), request.maxBytes());
    this.tenants = new TenantLimit(draft, inFlight);
    this.messagesLeft = Math.min(request.max(), roomUnderLimits(draft, inFlight));
    this.suspects = request.suspectsHeld();
  }

  private static long roomUnderLimits(ManifestDraft draft, InFlight inFlight) {
    OptionalInt max = draft.settings().maxInFlight();
    return Math.min(
        max.isPresent() ? Math.max(0, max.getAsInt() - inFlight.total()) : Long.MAX_VALUE,
        draft.rate().map(RateWindow.View::room).orElse(Long.MAX_VALUE));
  }

  long granted() {
    return granted;
  }

  TenantLimit tenants() {
    return tenants;
  }

  /** Runs a step that may have no more than so many messages, and says how many it got. */
  long allowing(long quota, Runnable step) {
    long before = granted;
    long withheld = Math.max(0, messagesLeft - quota);
    messagesLeft -= withheld;
    try {
      step.run();
    } finally {
      messagesLeft += withheld;
    }
    return granted - before;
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
  Positions admitHeld(Hold hold, Positions held) {
    Positions positions = tenants.admit(draft.lane(hold.lane()), held);
    Positions admitted =
        affordable(
            hold.lane(),
            isSuspect(hold)
                ? positions.take(Math.max(0, suspectBatchSize(hold) - suspects))
                : positions);
    if (!draft.holds().canSplit(hold, admitted, draft.limits().splitBytes())) {
      // With so little room, split off one message at a time. Any receiver can later take that hold
      // over without splitting it again.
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
    this.granted += granted.size();
    tenants.count(draft.lane(lane), granted);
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
