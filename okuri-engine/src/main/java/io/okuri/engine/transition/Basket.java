package io.okuri.engine.transition;

import io.okuri.engine.model.Hold;
import io.okuri.engine.model.Lane;
import io.okuri.engine.model.Positions;
import io.okuri.engine.model.Traits;
import io.okuri.engine.model.Window;
import java.util.ArrayList;
import java.util.List;

/** What one claim has taken so far, kept within its count, its bytes and the manifest's room. */
final class Basket {
  private final Draft draft;
  private final Window hidden;
  private final ReadBudget budget;
  private final List<Grant> grants = new ArrayList<>();
  private long room;
  private boolean outOfBytes;

  Basket(Draft draft, Claim claim) {
    this.draft = draft;
    this.hidden =
        Window.lasting(
            claim.visibility().orElse(draft.definition().settings().visibility()), draft.now());
    this.room = claim.max();
    this.budget = new ReadBudget(draft.limits());
  }

  List<Grant> grants() {
    return List.copyOf(grants);
  }

  boolean isFull() {
    return room == 0 || outOfBytes;
  }

  boolean hasRoomForNewClaim() {
    return draft.holds().fits(Positions.of(0), draft.limits().claimBytes());
  }

  /** Claims as many of a hold's {@code positions} as fit, which makes their old receipts stale. */
  void takeOver(Hold hold, Positions positions) {
    Positions taken = affordable(hold.lane(), positions);
    if (!draft.holds().canSplit(hold, taken, draft.limits().splitBytes())) {
      // The reserve holds single messages only, which any receiver can take over in turn.
      taken = taken.take(1);
    }
    if (!taken.isEmpty() && draft.holds().canSplit(hold, taken, draft.limits().takeOverBytes())) {
      draft.holds().remove(hold, taken);
      grant(hold.lane(), taken, hold.attempts(), hold.group());
    }
  }

  /** Claims as many as fit of some fresh positions whose attempts and group are alike. */
  void takeFresh(long laneId, Positions positions, Traits traits) {
    Positions taken = affordable(laneId, positions);
    while (!taken.isEmpty() && !draft.holds().fits(taken, draft.limits().claimBytes())) {
      taken = taken.take(taken.size() / 2);
    }
    if (!taken.isEmpty()) {
      Lane lane = draft.lane(laneId);
      draft.put(lane.withFresh(lane.fresh().minus(taken)));
      grant(laneId, taken, traits.attempts(), traits.group());
    }
  }

  private void grant(long lane, Positions positions, int attemptsBefore, long group) {
    long token = draft.newToken();
    int attempt = Math.min(attemptsBefore, Integer.MAX_VALUE - 1) + 1;
    Hold.Claimed claimed = new Hold.Claimed(token, draft.now());
    draft.holds().add(new Hold(lane, attempt, group, hidden, claimed), positions);
    grants.add(new Grant(token, lane, positions, attempt));
    room -= positions.size();
    budget.spend(draft.lane(lane), positions);
  }

  /** As many of {@code positions}, from the first, as there is room for. */
  Positions affordable(long lane, Positions positions) {
    Positions affordable = budget.affordable(draft.lane(lane), positions.take(room));
    outOfBytes |= affordable.isEmpty() && !positions.isEmpty();
    return affordable;
  }
}
