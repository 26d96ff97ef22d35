package io.okuri.engine.transition;

import io.okuri.engine.model.Hold;
import io.okuri.engine.model.Holder;
import io.okuri.engine.model.ObjectId;
import io.okuri.engine.model.Positions;
import io.okuri.engine.model.Settings;
import io.okuri.engine.model.Slot;
import io.okuri.engine.model.Traits;
import io.okuri.engine.model.Window;
import java.time.Duration;
import java.util.ArrayList;
import java.util.Collections;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.OptionalLong;
import java.util.Set;

/** What one claim has taken so far, kept within its count, its bytes and the manifest's room. */
final class Basket {
  /** A lease is renewed halfway through its claim, which needs some time. */
  private static final Duration LEAST_LEASE = Duration.ofSeconds(1);

  private final Draft draft;
  private final Duration visibility;
  private final Holder holder;
  private final Optional<Demand.Claimant> worker;
  private final long trustedLot;
  private final ReadBudget budget;
  private final List<Grant> grants = new ArrayList<>();
  private long room;
  private long suspects;
  private long suspectLimit = Long.MAX_VALUE;
  private boolean outOfBytes;

  Basket(Draft draft, Demand demand, long trustedLot) {
    Duration asked = demand.visibility().orElse(draft.settings().visibility());
    boolean tooShort = demand.worker().isPresent() && asked.compareTo(LEAST_LEASE) < 0;
    this.draft = draft;
    this.visibility = tooShort ? LEAST_LEASE : asked;
    this.holder =
        new Holder(
            draft.writer(),
            demand.worker().map(w -> new ObjectId(ObjectId.Kind.LEASE, draft.epoch(), w.id())));
    this.worker = demand.worker();
    this.trustedLot = trustedLot;
    this.budget = new ReadBudget(draft.limits(), demand.maxBytes());
    this.room = demand.max();
    this.suspects = demand.suspectsHeld();
  }

  /** The holds that this receiver may not take. */
  Set<Hold> keptHolds() {
    Set<Hold> kept = draft.keptHolds();
    worker.ifPresent(self -> kept.addAll(draft.holds().matching(self::holds)));
    return kept;
  }

  List<Grant> grants() {
    return Collections.unmodifiableList(grants);
  }

  long room() {
    return outOfBytes ? 0 : room;
  }

  boolean takesFresh() {
    return room() > 0 && draft.hasRoomForNewClaim();
  }

  /**
   * Claims as many of a hold's {@code positions} as fit, from the first, which makes their old
   * receipts stale.
   *
   * <p>One message that kills its process takes all its neighbours' attempts with it. So those
   * whose claim has expired twice, or that have one attempt left, are suspects. A receiver has one
   * lot of them at a time, and the lots shrink with each expiry. They grow again as suspects are
   * settled, since an outage expires innocent messages by the thousand. On the last attempt a lot
   * is always one message, so that only the culprit becomes a dead letter.
   */
  Positions takeOver(Hold hold, Positions positions) {
    boolean last = Settings.exhausts(hold.attempts() + 1, draft.settings());
    boolean suspect = hold.status() instanceof Hold.Claimed && (hold.attempts() >= 2 || last);
    long lot = Math.min(suspectLimit, last ? 1 : Math.max(lotAfter(hold.attempts()), trustedLot));
    Positions taken =
        affordable(hold.lane(), suspect ? positions.take(Math.max(0, lot - suspects)) : positions);
    if (!draft.holds().canSplit(hold, taken, draft.limits().splitBytes())) {
      // The reserve holds single messages only, which any receiver can take over in turn.
      taken = taken.take(1);
    }
    if (taken.isEmpty() || !draft.holds().canSplit(hold, taken, draft.limits().takeOverBytes())) {
      return Positions.NONE;
    }
    draft.holds().remove(hold, taken);
    grant(
        hold.lane(),
        taken,
        hold.attempts(),
        hold.group(),
        suspect ? OptionalLong.of(hold.status().token()) : OptionalLong.empty());
    budget.spend(draft.lane(hold.lane()), taken);
    if (suspect) {
      suspects += taken.size();
      suspectLimit = lot;
    }
    return taken;
  }

  /** Claims as many as fit of some fresh messages, from the first, and counts them. */
  long takeFresh(long lane, List<Slot> slots) {
    Positions affordable = affordable(lane, Positions.of(slots.stream().mapToLong(Slot::position)));
    draft.unfoldAround(lane, affordable);
    Map<Traits, Positions.Builder> alike = new LinkedHashMap<>();
    for (Slot slot : slots.subList(0, (int) affordable.size())) {
      Traits terms = new Traits(slot.traits().attempts(), Window.NEVER, slot.traits().group());
      alike.computeIfAbsent(terms, t -> new Positions.Builder()).add(slot.position());
    }
    Map<Traits, Positions> sets = new LinkedHashMap<>();
    alike.forEach((terms, positions) -> sets.put(terms, positions.build()));
    return takeFresh(lane, sets);
  }

  /** Claims affordable fresh positions, with a hold for each set that the manifest has room for. */
  long takeFresh(long lane, Map<Traits, Positions> sets) {
    int claimBytes = draft.claimBytes();
    List<Positions> granted = new ArrayList<>();
    sets.forEach(
        (terms, positions) -> {
          Positions taken = positions;
          while (!taken.isEmpty() && !draft.holds().fits(taken, claimBytes)) {
            taken = taken.take(taken.size() / 2);
          }
          if (!taken.isEmpty()) {
            grant(lane, taken, terms.attempts(), terms.group(), OptionalLong.empty());
            granted.add(taken);
          }
        });
    Positions all = Positions.union(granted);
    if (!all.isEmpty()) {
      draft.put(draft.lane(lane).without(all));
      budget.spend(draft.lane(lane), all);
    }
    return all.size();
  }

  /** As many of {@code positions}, from the first, as there is room for. */
  Positions affordable(long lane, Positions positions) {
    Positions affordable = budget.affordable(draft.lane(lane), positions.take(room));
    outOfBytes |= affordable.isEmpty() && !positions.isEmpty();
    return affordable;
  }

  /** 512 after two attempts, then 64, 8 and 1. */
  private static long lotAfter(int attempts) {
    return 1L << (3 * Math.max(0, 5 - attempts));
  }

  private void grant(
      long lane, Positions positions, int before, long group, OptionalLong suspectAfter) {
    int attempt = Math.min(before, Integer.MAX_VALUE - 2) + 1;
    Hold.Claimed claimed = new Hold.Claimed(draft.newToken(), holder, draft.now());
    Hold hold = new Hold(lane, attempt, group, Window.lasting(visibility, draft.now()), claimed);
    draft.holds().add(hold, positions);
    grants.add(
        new Grant(
            hold,
            positions,
            visibility,
            suspectAfter,
            Settings.exhausts(attempt, draft.settings())));
    room -= positions.size();
  }
}
