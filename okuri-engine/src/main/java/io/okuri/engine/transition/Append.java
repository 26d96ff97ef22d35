package io.okuri.engine.transition;

import static java.util.Objects.requireNonNull;

import io.okuri.SettingsConflictException;
import io.okuri.engine.lane.DeliveryMetadata;
import io.okuri.engine.lane.Extent;
import io.okuri.engine.lane.ExtentExpiry;
import io.okuri.engine.lane.ExtentSummary;
import io.okuri.engine.lane.KeyDigest;
import io.okuri.engine.lane.Lane;
import io.okuri.engine.lane.LaneKey;
import io.okuri.engine.lane.SizeLimits;
import io.okuri.engine.manifest.DedupEntry;
import io.okuri.engine.manifest.DedupTable;
import io.okuri.engine.manifest.Totals;
import io.okuri.engine.read.DedupLookup;
import io.okuri.engine.value.Positions;
import io.okuri.engine.value.TimeWindow;
import java.time.Duration;
import java.util.ArrayList;
import java.util.Collection;
import java.util.HashMap;
import java.util.LinkedHashMap;
import java.util.LinkedHashSet;
import java.util.List;
import java.util.Map;
import java.util.Set;
import java.util.UUID;

/**
 * Adds batches of sends, in order, stopping at the first that cannot go in. A delayed batch goes to
 * delay lanes, except in a FIFO queue, which has none.
 */
public record Append(long incarnation, List<Batch> batches) implements Transition<Append.Result> {

  /**
   * A segment of {@code count} messages, inline or already uploaded.
   *
   * @param ownDelay whether they have times of their own, and are in that order. If not, they take
   *     the delay that the queue has at this commit
   * @param keys in the order of their calls
   * @param parts all its entries, by the key of the lane that they would like
   */
  public record Batch(
      int count,
      ExtentSummary summary,
      Extent.Content content,
      boolean ownDelay,
      List<Keyed> keys,
      Map<LaneKey, Positions> parts) {}

  /** The dedup key of the message at one entry of a segment. */
  public record Keyed(int entry, UUID id, Key key) {}

  /** A dedup key: a user's, or one that makes a move safe to repeat. */
  public record Key(KeyDigest digest, boolean ofMove) {}

  /**
   * Where a batch went.
   *
   * @param first in a FIFO queue, the position of its first message in the log
   * @param firstOfGroup the same for each FIFO group that has a lane of its own
   * @param repeats by entry, the earlier message that had its key
   */
  public record Placement(
      long first, Map<Long, Long> firstOfGroup, Map<Integer, DedupEntry> repeats) {}

  /**
   * How far the append got.
   *
   * @param accepted the batches, from the first, that are in the queue
   * @param nextNeedsUpload whether the next was refused as it stands: it is inline and the manifest
   *     has no room, or its upload's epoch has passed
   */
  public record Result(List<Placement> accepted, boolean nextNeedsUpload) {}

  @Override
  public Result apply(ManifestDraft draft) {
    draft.definition().requireLive(incarnation);
    if (!draft.hasFormat2()
        && batches.stream()
            .anyMatch(batch -> !batch.summary().expiry().equals(ExtentExpiry.NONE))) {
      throw new SettingsConflictException(
          "a message has an expiry, and the queue's upgrade has not reached its shard yet");
    }
    List<Placement> accepted = new ArrayList<>();
    int keys = 0;
    for (Batch batch : batches) {
      keys += batch.keys().size();
      if (keys > draft.limits().recentKeys() || !hasRoom(draft, batch)) {
        if (accepted.isEmpty()) {
          throw batch.keys().isEmpty() || draft.keys().runs().size() < SizeLimits.KEY_RUNS
              ? new ManifestFullException()
              : new ManifestFullException(
                  "the shard holds as many dedup keys as it can, until some expire");
        }
        break;
      }
      if (!admits(draft, batch.content())) {
        return new Result(accepted, true);
      }
      accepted.add(place(draft, batch));
    }
    return new Result(accepted, false);
  }

  /** Adds a batch that has no dedup keys, and says false if there is no room for it. */
  static boolean tryAdding(ManifestDraft draft, Batch batch) {
    boolean fits = hasRoom(draft, batch) && admits(draft, batch.content());
    if (fits) {
      place(draft, batch);
    }
    return fits;
  }

  /** Maintenance keeps the manifest well within these limits. Reaching one means that it lags. */
  private static boolean hasRoom(ManifestDraft draft, Batch batch) {
    SizeLimits limits = draft.limits();
    List<Lane> lanes = draft.lanes();
    ExtentSummary summary = summaryOf(draft, batch);
    DedupTable seen = batch.keys().isEmpty() ? DedupTable.NONE : draft.keys().liveAt(draft.now());
    return Lane.objectCountOf(lanes) <= limits.objects(lanes)
        && seen.recent().size() + batch.keys().size() <= limits.recentKeys()
        && seen.runs().size() < SizeLimits.KEY_RUNS
        && (!isDelayed(draft, summary)
            || batch.parts().keySet().stream()
                .map(key -> LaneRouter.delayKey(draft, key))
                .distinct()
                .allMatch(
                    key ->
                        draft.delayLanes(key).size() + 1 < limits.lanes()
                            || draft.delayLaneBefore(key, summary).isPresent()));
  }

  private static boolean admits(ManifestDraft draft, Extent.Content content) {
    return content.match(
        inline ->
            Lane.inlineBytesOf(draft.lanes()) + inline.segment().length() <= draft.inlineBytes(),
        segment -> draft.admits(segment.object()),
        page -> {
          throw new IllegalArgumentException("a batch is never a page");
        });
  }

  private static Placement place(ManifestDraft draft, Batch batch) {
    Set<KeyDigest> digests = new LinkedHashSet<>();
    batch.keys().forEach(keyed -> digests.add(keyed.key().digest()));
    Map<KeyDigest, DedupEntry> seen =
        DedupLookup.find(digests, draft.keys(), draft.now(), draft.reader());
    Map<KeyDigest, Keyed> firsts = new LinkedHashMap<>();
    List<Keyed> repeated = new ArrayList<>();
    for (Keyed keyed : batch.keys()) {
      KeyDigest digest = keyed.key().digest();
      if (seen.containsKey(digest) || firsts.putIfAbsent(digest, keyed) != null) {
        repeated.add(keyed);
      }
    }
    Positions omitted = Positions.of(repeated.stream().mapToLong(Keyed::entry));
    Map<LaneKey, Positions> parts = new LinkedHashMap<>(batch.parts());
    parts.replaceAll((key, entries) -> entries.minus(omitted));
    ExtentSummary summary = summaryOf(draft, batch);
    LaneRouter router = new LaneRouter(draft, batch.count(), summary, batch.content());
    Map<LaneKey, LaneRouter.Share> shares =
        isDelayed(draft, summary) ? router.addDelayed(parts) : router.addDue(parts);
    List<DedupEntry> added =
        firsts.values().stream().map(keyed -> entryOf(draft, keyed, shares.values())).toList();
    added.forEach(entry -> seen.put(entry.key(), entry));
    draft.remember(draft.keys().plus(added));
    draft.count(Totals.ofSent(batch.count() - repeated.size()));
    Map<Integer, DedupEntry> repeats = new HashMap<>();
    repeated.forEach(
        keyed -> repeats.put(keyed.entry(), requireNonNull(seen.get(keyed.key().digest()))));
    Map<Long, Long> firstOfGroup = new HashMap<>();
    if (draft.settings().fifo()) {
      shares.forEach((key, share) -> firstOfGroup.put(key.group(), share.first()));
    }
    Long first = firstOfGroup.remove(DeliveryMetadata.NO_GROUP);
    return new Placement(first == null ? 0 : first, firstOfGroup, repeats);
  }

  private static DedupEntry entryOf(
      ManifestDraft draft, Keyed keyed, Collection<LaneRouter.Share> shares) {
    LaneRouter.Share share =
        shares.stream()
            .filter(some -> some.entries().contains(keyed.entry()))
            .findAny()
            .orElseThrow();
    Duration window =
        keyed.key().ofMove() ? DedupTable.MOVE_WINDOW : draft.settings().dedupWindow();
    return new DedupEntry(
        keyed.key().digest(),
        keyed.id(),
        share.first() + share.entries().within(0, keyed.entry()).size(),
        TimeWindow.lasting(window, draft.now()));
  }

  private static ExtentSummary summaryOf(ManifestDraft draft, Batch batch) {
    ExtentSummary summary =
        batch.ownDelay()
            ? batch.summary()
            : batch.summary().hiddenIn(TimeWindow.lasting(draft.settings().delay(), draft.now()));
    return draft
        .settings()
        .expireAfter()
        .map(
            time ->
                summary.expiringByDefault(
                    new TimeWindow(
                        draft.now().toEpochMilli(), ExtentExpiry.after(time, draft.now()))))
        .orElse(summary);
  }

  private static boolean isDelayed(ManifestDraft draft, ExtentSummary summary) {
    return !draft.settings().fifo() && !summary.anyHidden().isEmpty();
  }
}
