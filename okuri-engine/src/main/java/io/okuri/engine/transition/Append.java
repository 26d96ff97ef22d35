package io.okuri.engine.transition;

import io.okuri.engine.model.DedupEntry;
import io.okuri.engine.model.DedupTable;
import io.okuri.engine.model.Extent;
import io.okuri.engine.model.ExtentSummary;
import io.okuri.engine.model.KeyDigest;
import io.okuri.engine.model.Lane;
import io.okuri.engine.model.Ordering;
import io.okuri.engine.model.Positions;
import io.okuri.engine.model.SizeLimits;
import io.okuri.engine.model.TimeWindow;
import io.okuri.engine.model.Totals;
import io.okuri.engine.read.DedupLookup;
import java.time.Duration;
import java.util.ArrayList;
import java.util.HashMap;
import java.util.LinkedHashSet;
import java.util.List;
import java.util.Map;
import java.util.Set;
import java.util.UUID;

/**
 * Adds batches of sends, in order, stopping at the first that cannot go in. A batch that is due
 * goes to the log, and a delayed one to a delay lane, except in a FIFO queue, which has only a log.
 */
public record Append(long incarnation, List<Batch> batches) implements Transition<Append.Result> {
  /** How long a target remembers that a moved message has arrived. */
  private static final Duration MOVE_WINDOW = Duration.ofDays(1);

  /**
   * A segment of {@code count} messages, inline or already uploaded.
   *
   * @param ownDelay whether they have times of their own, and are in that order. If not, they take
   *     the delay that the queue has at this commit
   * @param keys in the order of their calls
   */
  public record Batch(
      int count,
      ExtentSummary summary,
      Extent.Content content,
      boolean ownDelay,
      List<Keyed> keys) {}

  /** The dedup key of the message at one entry of a segment. */
  public record Keyed(int entry, UUID id, Key key) {}

  /** A dedup key: a user's, or one that makes a move safe to repeat. */
  public record Key(KeyDigest digest, boolean ofMove) {}

  /**
   * Where a batch went.
   *
   * @param first the position of its first message that is no repeat
   * @param repeats by entry, the earlier message that had its key
   */
  public record Placement(long first, Map<Integer, DedupEntry> repeats) {}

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

  /** Maintenance keeps the manifest well within these limits. Reaching one means that it lags. */
  private static boolean hasRoom(ManifestDraft draft, Batch batch) {
    SizeLimits limits = draft.limits();
    List<Lane> lanes = draft.lanes();
    ExtentSummary summary = summaryOf(draft, batch);
    DedupTable seen = batch.keys().isEmpty() ? DedupTable.NONE : draft.keys().liveAt(draft.now());
    return lanes.stream().mapToInt(Lane::objectCount).sum() <= limits.objects(lanes.size())
        && seen.recent().size() + batch.keys().size() <= limits.recentKeys()
        && seen.runs().size() < SizeLimits.KEY_RUNS
        && (belongsInLog(draft, summary)
            || lanes.size() < limits.lanes()
            || draft.delayLaneBefore(summary).isPresent());
  }

  private static boolean admits(ManifestDraft draft, Extent.Content content) {
    return content.match(
        inline ->
            draft.lanes().stream().mapToInt(Lane::inlineBytes).sum() + inline.segment().length()
                <= draft.inlineBytes(),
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
    long first = draft.log().end();
    Map<Integer, DedupEntry> repeats = new HashMap<>();
    List<DedupEntry> added = new ArrayList<>();
    for (Keyed keyed : batch.keys()) {
      Duration window = keyed.key().ofMove() ? MOVE_WINDOW : draft.settings().dedupWindow();
      long position = first + Math.max(0, keyed.entry() - repeats.size());
      DedupEntry key =
          new DedupEntry(
              keyed.key().digest(), keyed.id(), position, TimeWindow.lasting(window, draft.now()));
      DedupEntry earlier = seen.putIfAbsent(key.key(), key);
      if (earlier == null) {
        added.add(key);
      } else {
        repeats.put(keyed.entry(), earlier);
      }
    }
    if (repeats.size() < batch.count()) {
      ExtentSummary summary = summaryOf(draft, batch);
      Lane lane =
          belongsInLog(draft, summary)
              ? draft.log()
              : draft.delayLaneBefore(summary).orElseGet(draft::newDelayLane);
      Positions omitted = Positions.of(repeats.keySet().stream().mapToLong(entry -> entry));
      draft.put(lane.append(batch.count(), omitted, summary, batch.content()));
      draft.remember(draft.keys().plus(added));
      draft.count(Totals.ofSent(batch.count() - repeats.size()));
    }
    return new Placement(first, repeats);
  }

  private static ExtentSummary summaryOf(ManifestDraft draft, Batch batch) {
    return batch.ownDelay()
        ? batch.summary()
        : batch.summary().hiddenIn(TimeWindow.lasting(draft.settings().delay(), draft.now()));
  }

  private static boolean belongsInLog(ManifestDraft draft, ExtentSummary summary) {
    return draft.definition().ordering() == Ordering.BY_GROUP || summary.anyHidden().isEmpty();
  }
}
