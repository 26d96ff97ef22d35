package io.okuri.engine.transition;

import io.okuri.DamagedObjectException;
import io.okuri.engine.model.Extent;
import io.okuri.engine.model.Hold;
import io.okuri.engine.model.Lane;
import io.okuri.engine.model.Positions;
import io.okuri.engine.model.Traits;
import java.time.Duration;
import java.util.ArrayList;
import java.util.Comparator;
import java.util.List;
import java.util.Map;
import java.util.Optional;

/**
 * Claims messages for one receiver: first those that were given back or whose claim has expired,
 * then fresh ones.
 *
 * @param visibility if it is not the queue's own
 * @param unreadable by lane, the positions that this node knows to be damaged
 */
public record Claim(
    long incarnation, int max, Optional<Duration> visibility, Map<Long, Positions> unreadable)
    implements Transition<List<Grant>> {

  @Override
  public List<Grant> apply(Draft draft) {
    draft.definition().requireLive(incarnation);
    if (draft.definition().settings().paused()) {
      return List.of();
    }
    Basket basket = new Basket(draft, this);
    takeHeld(draft, basket);
    takeFresh(draft, basket);
    return basket.grants();
  }

  Positions readable(long lane, Positions positions) {
    return positions.minus(unreadable.getOrDefault(lane, Positions.NONE));
  }

  private void takeHeld(Draft draft, Basket basket) {
    Holds holds = draft.holds();
    List<Hold> due = new ArrayList<>(holds.matching(hold -> !hold.hidden().contains(draft.now())));
    due.sort(Comparator.comparingLong(hold -> holds.positionsOf(hold).first()));
    for (Hold hold : due) {
      if (basket.isFull()) {
        return;
      }
      basket.takeOver(hold, readable(hold.lane(), holds.positionsOf(hold)));
    }
  }

  private void takeFresh(Draft draft, Basket basket) {
    Positions fresh = readable(Lane.LOG, draft.lane(Lane.LOG).fresh());
    if (basket.isFull() || !basket.hasRoomForNewClaim()) {
      return;
    }
    Positions wanted = basket.affordable(Lane.LOG, fresh);
    int index = 0;
    while (!wanted.isEmpty() && index < draft.lane(Lane.LOG).extents().size()) {
      Extent extent = draft.lane(Lane.LOG).extents().get(index);
      if (extent.level() == 0 || extent.share(wanted).isEmpty()) {
        index++;
        continue;
      }
      try {
        draft.unfold(Lane.LOG, index);
      } catch (DamagedObjectException reportedByTheLibrary) {
        fresh = fresh.minus(extent.share(fresh));
        wanted = basket.affordable(Lane.LOG, fresh);
      }
    }
    basket.takeFresh(Lane.LOG, wanted, Traits.PLAIN);
  }
}
