package io.okuri.engine.transition;

import io.okuri.engine.hold.Hold;
import io.okuri.engine.hold.HoldOwner;
import io.okuri.engine.lane.DeliveryMetadata;
import io.okuri.engine.lane.IndexEntry;
import io.okuri.engine.manifest.SettingsRules;
import io.okuri.engine.manifest.Totals;
import io.okuri.engine.value.ObjectId;
import io.okuri.engine.value.Positions;
import io.okuri.engine.value.TimeWindow;
import java.time.Duration;
import java.util.ArrayList;
import java.util.Collections;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.OptionalLong;
import java.util.TreeMap;

/**
 * Grants what a selector has chosen and the {@link ClaimAdmission} allows, by writing holds with
 * new tokens into the draft.
 */
final class ClaimBuilder {
  /** A lease is renewed halfway through its claim, which needs some time. */
  static final Duration LEAST_LEASE = Duration.ofSeconds(1);

  private final ManifestDraft draft;
  private final ClaimAdmission admission;
  private final Duration visibility;
  private final HoldOwner owner;
  private final List<ClaimGrant> grants = new ArrayList<>();

  /** By lane, the first expired message that was chosen. */
  private final Map<Long, Long> firstExpired = new TreeMap<>();

  private boolean metExpired;

  ClaimBuilder(ManifestDraft draft, ClaimRequest request, long holder, ClaimAdmission admission) {
    Duration asked = request.visibility().orElse(draft.settings().visibility());
    boolean tooShort = request.worker().isPresent() && asked.compareTo(LEAST_LEASE) < 0;
    this.draft = draft;
    this.admission = admission;
    this.visibility = tooShort ? LEAST_LEASE : asked;
    this.owner =
        new HoldOwner(
            holder,
            request.worker().map(w -> new ObjectId(ObjectId.Kind.LEASE, draft.epoch(), w.id())));
  }

  List<ClaimGrant> grants() {
    return Collections.unmodifiableList(grants);
  }

  /**
   * Claims the admitted part of a hold's {@code positions}, which makes their old receipts stale.
   */
  Positions takeOver(Hold hold, Positions positions) {
    Positions taken = admission.admitHeld(hold, positions);
    if (hold.isUnstarted() && meetsExpired(hold.lane(), taken)) {
      return Positions.NONE;
    }
    if (!taken.isEmpty()) {
      draft.holds().remove(hold, taken);
      grant(
          hold.lane(),
          taken,
          hold.attempts(),
          hold.group(),
          admission.isSuspect(hold)
              ? OptionalLong.of(hold.status().token())
              : OptionalLong.empty());
      admission.count(hold, taken);
      draft.count(Totals.ofFailed(hold.status() instanceof Hold.Claimed ? taken.size() : 0));
    }
    return taken;
  }

  /** Claims the admitted part of some fresh messages, from the first, and counts them. */
  long takeFresh(long lane, List<IndexEntry> entries) {
    Positions affordable =
        admission.affordable(lane, Positions.of(entries.stream().mapToLong(IndexEntry::position)));
    draft.unfoldAround(lane, affordable);
    Map<DeliveryMetadata, Positions.Builder> alike = new LinkedHashMap<>();
    for (IndexEntry entry : entries.subList(0, (int) affordable.size())) {
      DeliveryMetadata metadata =
          new DeliveryMetadata(
              entry.metadata().attempts(),
              TimeWindow.NEVER,
              draft.definition().ordering().keyOf(entry.metadata().group()));
      alike.computeIfAbsent(metadata, t -> new Positions.Builder()).add(entry.position());
    }
    Map<DeliveryMetadata, Positions> sets = new LinkedHashMap<>();
    alike.forEach((metadata, positions) -> sets.put(metadata, positions.build()));
    return takeFresh(lane, sets);
  }

  /** Claims affordable fresh positions, with a hold for each set that the manifest has room for. */
  long takeFresh(long lane, Map<DeliveryMetadata, Positions> sets) {
    if (meetsExpired(lane, Positions.union(sets.values()))) {
      return 0;
    }
    int holdBytes = draft.claimBytes();
    List<Positions> granted = new ArrayList<>();
    sets.forEach(
        (metadata, positions) -> {
          Positions taken = admission.admitFresh(positions, holdBytes);
          if (!taken.isEmpty()) {
            grant(lane, taken, metadata.attempts(), metadata.group(), OptionalLong.empty());
            granted.add(taken);
          }
        });
    Positions all = Positions.union(granted);
    if (!all.isEmpty()) {
      draft.put(draft.lane(lane).without(all).withBehindLog(false));
      admission.count(lane, all);
    }
    return all.size();
  }

  /**
   * Ends the expired messages that have stood in this claim's way, and says whether it ended any.
   */
  boolean clearExpired() {
    boolean cleared = false;
    for (Map.Entry<Long, Long> lane : firstExpired.entrySet()) {
      cleared |= Expiry.clearFrom(draft, lane.getKey(), lane.getValue());
    }
    firstExpired.clear();
    return cleared;
  }

  boolean hasMetExpired() {
    return metExpired;
  }

  /** Makes the receipts of what is left of a claim stale, and leaves it to be taken over. */
  void fence(Hold hold) {
    Positions left = draft.holds().positionsOf(hold);
    if (hold.status() instanceof Hold.Claimed old && !left.isEmpty()) {
      HoldOwner holder = HoldOwner.of(old.holder().writer());
      Hold.Claimed nobodys = new Hold.Claimed(draft.newToken(), holder, old.since());
      draft
          .holds()
          .move(
              hold,
              new Hold(hold.lane(), hold.attempts(), hold.group(), TimeWindow.NEVER, nobodys),
              left);
    }
  }

  private boolean meetsExpired(long lane, Positions chosen) {
    Positions expired = draft.hasFormat2() ? Expiry.among(draft, lane, chosen) : Positions.NONE;
    if (!expired.isEmpty()) {
      metExpired = true;
      firstExpired.merge(lane, expired.first(), Math::min);
    }
    return !expired.isEmpty();
  }

  private void grant(
      long lane, Positions positions, int before, long group, OptionalLong suspectAfter) {
    int attempt = Math.min(before, Integer.MAX_VALUE - 2) + 1;
    Hold.Claimed claimed = new Hold.Claimed(draft.newToken(), owner, draft.now());
    Hold hold =
        new Hold(lane, attempt, group, TimeWindow.lasting(visibility, draft.now()), claimed);
    draft.holds().add(hold, positions);
    grants.add(
        new ClaimGrant(
            hold,
            positions,
            visibility,
            suspectAfter,
            SettingsRules.exhausts(attempt, draft.settings())));
  }
}
