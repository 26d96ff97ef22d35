package io.okuri.engine.transition;

import io.okuri.engine.model.Lane;
import io.okuri.engine.model.Positions;
import java.util.List;
import java.util.Map;

/**
 * Claims messages for one receiver: first those that were given back or whose claim has expired,
 * then fresh ones. An expired claim that was a last attempt becomes a dead letter on the way.
 *
 * @param unreadable by lane, the positions that this node knows to be damaged
 * @param suspectLot how many suspects this node's receivers have shown that they can be trusted
 *     with
 */
public record Claim(
    long incarnation, Demand demand, Map<Long, Positions> unreadable, long suspectLot)
    implements Transition<List<Grant>> {

  @Override
  public List<Grant> apply(Draft draft) {
    draft.definition().requireLive(incarnation);
    if (draft.settings().paused()) {
      return List.of();
    }
    Basket basket = new Basket(draft, demand, suspectLot);
    if (draft.settings().fifo()) {
      new FifoClaim(draft, basket, demand.perGroup(), unreadableIn(Lane.LOG)).run();
    } else {
      new StandardClaim(draft, basket, this::unreadableIn).run();
    }
    return basket.grants();
  }

  private Positions unreadableIn(long lane) {
    return unreadable.getOrDefault(lane, Positions.NONE);
  }
}
