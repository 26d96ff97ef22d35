package io.okuri.engine.transition;

import io.okuri.engine.hold.RateWindow;
import io.okuri.engine.manifest.SettingsRules;
import io.okuri.engine.value.Positions;
import java.util.List;
import java.util.function.Consumer;

/**
 * Claims messages for one receiver: first those that were given back or whose claim has expired,
 * then fresh ones. An expired claim that was a last attempt becomes a dead letter on the way.
 *
 * <p>It first does the shard's {@link DueWork}. If it then meets expired messages, it clears them,
 * and if they were all that it met, chooses again.
 *
 * <p>It has three parts. A selector chooses which messages go next, with the {@link FairShare} if
 * several keys have some. The {@link ClaimAdmission} decides how many of them this receiver may
 * have, and the {@link ClaimBuilder} grants those.
 */
public record Claim(long incarnation, ClaimRequest request, ClaimRequest.Receiver receiver)
    implements Transition<List<ClaimGrant>> {

  /** What is left after so many rounds of clearing waits for the next claim. */
  private static final int EXPIRY_ROUNDS = 3;

  @Override
  public List<ClaimGrant> apply(ManifestDraft draft) {
    draft.definition().requireLive(incarnation);
    int changesBefore = draft.changes();
    DueWork.apply(draft);
    if (draft.settings().paused() || draft.sections().heldBack().contains(draft.now())) {
      return List.of();
    }
    draft.rate().ifPresent(window -> keep(draft, window.caughtUp()));
    InFlight inFlight = new InFlight(draft, request.worker());
    if (Cancellation.finishAbandoned(draft, inFlight.takeable())) {
      inFlight = new InFlight(draft, request.worker());
    }
    ClaimAdmission admission =
        new ClaimAdmission(draft, request, receiver.suspectAllowance(), inFlight);
    ClaimBuilder claim = new ClaimBuilder(draft, request, receiver.holder(), admission);
    Consumer<InFlight> selector =
        switch (draft.definition().ordering()) {
          case NONE -> new StandardSelector(draft, admission, claim, this::unreadableIn)::select;
          case BY_GROUP ->
              new FifoSelector(draft, admission, claim, request, this::unreadableIn)::select;
        };
    selector.accept(inFlight);
    for (int round = 0;
        round < EXPIRY_ROUNDS && claim.clearExpired() && admission.granted() == 0;
        round++) {
      inFlight = new InFlight(draft, request.worker());
      selector.accept(inFlight);
    }
    if (draft.changes() == changesBefore
        && claim.hasMetExpired()
        && draft.settings().dropExpired()) {
      JobRecorder.requireRoom(draft); // To answer "empty" would hide the messages behind them.
    }
    if (admission.granted() > 0) {
      draft.rate().ifPresent(window -> keep(draft, window.plus(admission.granted())));
      // Expired claims no longer count as in flight, and this claim may have taken their room. So
      // their receipts are made stale, or an extension could take the queue past its limit. Nothing
      // tells a fenced claim from one with a visibility of zero, so a claim may be fenced again.
      if (SettingsRules.limitsInFlight(draft.settings())) {
        inFlight.takeable().forEach(claim::fence);
      }
    }
    return claim.grants();
  }

  private static void keep(ManifestDraft draft, RateWindow window) {
    draft.put(draft.sections().with(window));
  }

  private Positions unreadableIn(long lane) {
    return receiver.unreadable().getOrDefault(lane, Positions.NONE);
  }
}
