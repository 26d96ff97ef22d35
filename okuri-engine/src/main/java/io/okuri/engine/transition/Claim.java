package io.okuri.engine.transition;

import io.okuri.engine.model.Hold;
import io.okuri.engine.model.Positions;
import java.util.List;
import java.util.Set;
import java.util.function.Consumer;

/**
 * Claims messages for one receiver: first those that were given back or whose claim has expired,
 * then fresh ones. An expired claim that was a last attempt becomes a dead letter on the way.
 *
 * <p>It has three parts. A selector chooses which messages go next, the {@link ClaimAdmission}
 * decides how many of them this receiver may have, and the {@link ClaimBuilder} grants those.
 */
public record Claim(long incarnation, ClaimRequest request, ClaimRequest.Receiver receiver)
    implements Transition<List<ClaimGrant>> {

  @Override
  public List<ClaimGrant> apply(ManifestDraft draft) {
    draft.definition().requireLive(incarnation);
    if (draft.settings().paused()) {
      return List.of();
    }
    ClaimAdmission admission = new ClaimAdmission(draft, request, receiver.suspectAllowance());
    ClaimBuilder claim = new ClaimBuilder(draft, request, receiver.holder(), admission);
    Set<Hold> kept = draft.keptHolds();
    request.worker().ifPresent(self -> kept.addAll(draft.holds().matching(self::holds)));
    Consumer<Set<Hold>> selector =
        switch (draft.definition().ordering()) {
          case NONE -> new StandardSelector(draft, admission, claim, this::unreadableIn)::select;
          case BY_GROUP ->
              new FifoSelector(
                      draft, admission, claim, request.perGroup(), unreadableIn(draft.log().id()))
                  ::select;
        };
    selector.accept(kept);
    return claim.grants();
  }

  private Positions unreadableIn(long lane) {
    return receiver.unreadable().getOrDefault(lane, Positions.NONE);
  }
}
