package io.okuri.engine.transition;

import static java.nio.charset.StandardCharsets.UTF_8;

import io.okuri.QueueName;
import io.okuri.engine.hold.DecodedReceipt;
import io.okuri.engine.hold.Hold;
import io.okuri.engine.lane.DeliveryMetadata;
import io.okuri.engine.value.Formats;
import io.okuri.engine.value.Positions;
import java.time.Instant;
import java.util.ArrayList;
import java.util.Collection;
import java.util.Comparator;
import java.util.HashMap;
import java.util.LinkedHashMap;
import java.util.LinkedHashSet;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.Set;
import java.util.function.Predicate;

/**
 * A draft's holds, with a running count of the room that they take in the manifest. It also indexes
 * them, so that a claim need not look at those that are hidden, which may be tens of thousands.
 */
public final class HoldTable {
  /**
   * In format 1, at least what the terms of a hold, its holder and the start of its positions take.
   */
  private static final int ENTRY_BYTES = 80;

  /** In format 2, about what those take for a FIFO group, and twice what they take otherwise. */
  private static final int DELTA_ENTRY_BYTES = 15;

  private final int format;
  private final Instant now;
  private final Map<Hold, Positions> entries = new LinkedHashMap<>();
  private final Map<Long, Set<Hold>> byToken = new HashMap<>();
  private final Map<Long, List<Hold>> byGroup = new HashMap<>();

  /** Those that are neither hidden nor leaving. */
  private final Set<Hold> exposed = new LinkedHashSet<>();

  /** By lane, how many messages are claimed and hidden. */
  private final Map<Long, Long> hiddenClaims = new HashMap<>();

  private long bytes;
  private int changes;

  HoldTable(Map<Hold, Positions> initial, int format, Instant now) {
    this.format = format;
    this.now = now;
    initial.forEach(this::add);
    changes = 0;
  }

  /**
   * What an entry is charged: enough for any subset of its positions, so that acks in any order
   * never make it outgrow its charge.
   */
  private static long charge(Positions positions, int format) {
    if (positions.isEmpty()) {
      return 0;
    }
    long span = positions.end() - positions.first();
    int bytesPerRange = 2 + (Long.SIZE - Long.numberOfLeadingZeros(span)) / 7;
    return (format < Formats.V2 ? ENTRY_BYTES : DELTA_ENTRY_BYTES)
        + Math.min(span / 8, positions.size() * bytesPerRange);
  }

  private long charge(Hold hold, Positions positions) {
    return charge(hold, positions, format);
  }

  public static long charge(Hold hold, Positions positions, int format) {
    int extra =
        hold.status()
            .match(
                claimed -> 0,
                waiting -> 0,
                leaving ->
                    QueueName.MAX_LENGTH
                        + leaving.error().map(text -> text.getBytes(UTF_8).length).orElse(0));
    return positions.isEmpty() ? 0 : charge(positions, format) + extra;
  }

  /** About what the gaps in a fresh set take when encoded. */
  static long gapBytes(Positions fresh) {
    Positions ragged = fresh.withoutLastRange();
    return ragged.isEmpty()
        ? 0
        : Math.min((ragged.end() - ragged.first()) / 8, 4L * ragged.rangeCount());
  }

  /** Whether one more entry, of these positions, keeps all holds within {@code budget}. */
  boolean fits(Positions positions, int budget) {
    return bytes + charge(positions, format) <= budget;
  }

  /** Whether some of a hold's positions can go on other terms within {@code budget}. */
  boolean canSplit(Hold hold, Positions part, int budget) {
    return part.equals(positionsOf(hold)) || fits(part, budget);
  }

  /** As {@link #canSplit}, for terms that other positions may be on already. */
  boolean canMove(Hold from, Hold to, Positions part, int budget) {
    long growth =
        charge(to, positionsOf(to).plus(part))
            - charge(to, positionsOf(to))
            + charge(from, positionsOf(from).minus(part))
            - charge(from, positionsOf(from));
    return growth <= 0 || bytes + growth <= budget;
  }

  /** The claim that a receipt is valid for, if there still is one. */
  Optional<Hold> claimOf(DecodedReceipt receipt) {
    for (Hold hold : byToken.getOrDefault(receipt.token(), Set.of())) {
      if (positionsOf(hold).contains(receipt.position())) {
        return Optional.of(hold);
      }
    }
    return Optional.empty();
  }

  List<Hold> matching(Predicate<Hold> kind) {
    return entries.keySet().stream().filter(kind).toList();
  }

  /** The positions of a lane that are under a hold of some kind. */
  Positions positionsIn(long lane, Predicate<Hold> kind) {
    return Positions.union(
        matching(hold -> hold.lane() == lane && kind.test(hold)).stream()
            .map(this::positionsOf)
            .toList());
  }

  /** The holds that have any of some positions of a lane, each with those that it has. */
  Map<Hold, Positions> sharesOf(long lane, Positions positions) {
    Map<Hold, Positions> shares = new LinkedHashMap<>();
    entries.forEach(
        (hold, all) -> {
          Positions share =
              hold.lane() == lane
                  ? all.intersect(positions.within(all.first(), all.end()))
                  : Positions.NONE;
          if (!share.isEmpty()) {
            shares.put(hold, share);
          }
        });
    return shares;
  }

  /** Those that a claim may take, unless a lease keeps them. */
  List<Hold> exposed() {
    return List.copyOf(exposed);
  }

  List<Hold> ofGroup(long group) {
    return List.copyOf(byGroup.getOrDefault(group, List.of()));
  }

  boolean hasGroup(long group) {
    return byGroup.containsKey(group);
  }

  long hiddenClaimsIn(long lane) {
    return hiddenClaims.getOrDefault(lane, 0L);
  }

  /** Those of some holds that still have positions, in order of their first. */
  List<Hold> oldestFirst(List<Hold> holds) {
    return holds.stream()
        .filter(entries::containsKey)
        .sorted(Comparator.comparingLong(hold -> positionsOf(hold).first()))
        .toList();
  }

  Positions positionsOf(Hold hold) {
    return entries.getOrDefault(hold, Positions.NONE);
  }

  void add(Hold hold, Positions positions) {
    set(hold, positionsOf(hold).plus(positions));
  }

  void remove(Hold hold, Positions positions) {
    set(hold, positionsOf(hold).minus(positions));
  }

  void move(Hold from, Hold to, Positions positions) {
    if (!from.equals(to)) {
      remove(from, positions);
      add(to, positions);
    }
  }

  int changes() {
    return changes;
  }

  Map<Hold, Positions> asMap() {
    return entries;
  }

  private void set(Hold hold, Positions positions) {
    Positions before = positionsOf(hold);
    if (positions.equals(before)) {
      return;
    }
    changes++;
    bytes += charge(hold, positions) - charge(hold, before);
    if (positions.isEmpty()) {
      entries.remove(hold);
    } else {
      entries.put(hold, positions);
    }
    if (hold.status() instanceof Hold.Claimed && hold.hidden().contains(now)) {
      hiddenClaims.merge(hold.lane(), positions.size() - before.size(), Long::sum);
    }
    if (positions.isEmpty() != before.isEmpty()) {
      index(hold, before.isEmpty());
    }
  }

  private void index(Hold hold, boolean present) {
    if (hold.status() instanceof Hold.Claimed claimed) {
      put(byToken.computeIfAbsent(claimed.token(), t -> new LinkedHashSet<>(2)), hold, present);
      byToken.remove(claimed.token(), Set.of());
    }
    if (hold.group() != DeliveryMetadata.NO_GROUP) {
      put(byGroup.computeIfAbsent(hold.group(), g -> new ArrayList<>(1)), hold, present);
      byGroup.remove(hold.group(), List.of());
    }
    if (!hold.isLeaving() && !hold.hidden().contains(now)) {
      put(exposed, hold, present);
    }
  }

  private static void put(Collection<Hold> index, Hold hold, boolean present) {
    if (present) {
      index.add(hold);
    } else {
      index.remove(hold);
    }
  }
}
