package io.okuri.engine.maintenance;

import io.okuri.DamagedObjectException;
import io.okuri.engine.lane.IndexEntry;
import io.okuri.engine.lane.Lane;
import io.okuri.engine.lane.LaneKey;
import io.okuri.engine.read.ExtentWalk;
import io.okuri.engine.read.LoadedObjectReader;
import io.okuri.engine.read.RecordReadResult;
import io.okuri.engine.read.UnreadableMessages;
import io.okuri.engine.transition.Relocation;
import io.okuri.engine.value.Positions;
import java.util.ArrayList;
import java.util.Collections;
import java.util.Comparator;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.TreeMap;
import java.util.stream.Stream;

/**
 * Merges delay lanes of one key and like size, so that there are few delay lanes and each message
 * is copied only a few times.
 *
 * <p>A step moves one segment's worth from the fronts of the delay lanes to their successor. The
 * manifest names that successor, so any node can take the next step, and a merge of any size needs
 * no more memory than one step does.
 */
final class DelayLaneMerge implements MaintenanceTask {
  private static final int SEGMENTS_A_LANE = 4;

  private record Tier(LaneKey key, int size) {}

  private record Front(Lane delayLane, IndexEntry entry) {
    long due() {
      return entry.metadata().hidden().until();
    }
  }

  @Override
  public boolean isNeeded(Input input) {
    boolean canWait =
        input.state().lanes().stream().filter(Lane::isDelayLane).count() + 1
            < input.limits().lanes() / 2;
    return !(input.transientNode() && canWait) && smallestMerge(input).isPresent();
  }

  @Override
  public boolean isUrgent() {
    return true;
  }

  @Override
  public Work plan(Input input, LoadedObjectReader reader) {
    List<Lane> delayLanes = smallestMerge(input).orElseThrow();
    List<Front> step = earliest(input, delayLanes, reader);
    List<RelocatedMessage> copies = new ArrayList<>();
    LoadedObjectReader.forEach(
        delayLanes,
        delayLane -> {
          Positions positions =
              Positions.of(
                  step.stream()
                      .filter(f -> f.delayLane().id() == delayLane.id())
                      .mapToLong(f -> f.entry().position()));
          for (RecordReadResult.Found found :
              DamageFound.clear(RecordReadResult.of(delayLane, positions, reader))) {
            Relocation.Source source =
                new Relocation.Source(delayLane.id(), Optional.empty(), found.position());
            copies.add(new RelocatedMessage(source, found.encoded()));
          }
        });
    return RelocatedMessage.toDelayLane(
        delayLanes.get(0).key(), copies, delayLanes.stream().map(Lane::id).toList());
  }

  /** A batch of the messages that are due first, of those that no unread one can be due before. */
  private static List<Front> earliest(
      Input input, List<Lane> delayLanes, LoadedObjectReader reader) {
    List<Front> known = new ArrayList<>();
    List<Long> horizons = new ArrayList<>(List.of(Long.MAX_VALUE));
    LoadedObjectReader.forEach(
        delayLanes,
        delayLane -> {
          List<Front> front = frontOf(input, delayLane, reader);
          known.addAll(front);
          if (front.size() < left(input, delayLane).size()) {
            horizons.add(front.get(front.size() - 1).due());
          }
        });
    known.sort(Comparator.comparingLong(Front::due));
    long horizon = Collections.min(horizons);
    int count = 0;
    long bytes = 0;
    while (count < Math.min(known.size(), input.limits().batchMessages())
        && bytes < input.limits().batchBytes()
        && known.get(count).due() <= horizon) {
      bytes += known.get(count++).entry().length();
    }
    return known.subList(0, count);
  }

  private static List<Front> frontOf(Input input, Lane delayLane, LoadedObjectReader reader) {
    Positions wanted =
        left(input, delayLane).take(input.limits().batchMessages() / SEGMENTS_A_LANE);
    ExtentWalk walk = ExtentWalk.over(delayLane, wanted, SEGMENTS_A_LANE, reader);
    List<UnreadableMessages> losses = new ArrayList<>(walk.losses());
    List<Front> front = new ArrayList<>();
    LoadedObjectReader.forEach(
        walk.pieces(),
        piece -> {
          try {
            reader.index(piece.segment()).stream()
                .filter(entry -> wanted.contains(entry.position()))
                .forEach(entry -> front.add(new Front(delayLane, entry)));
          } catch (DamagedObjectException damage) {
            losses.add(
                new UnreadableMessages(
                    delayLane.id(), piece.segment(), piece.segment().span(), damage));
          }
        });
    DamageFound.requireNone(losses);
    return front;
  }

  /** Of the merges that are under way or are due, the one with least to do. */
  private static Optional<List<Lane>> smallestMerge(Input input) {
    int fan = input.limits().mergeLanes();
    Map<Long, List<Lane>> underWay = new TreeMap<>();
    Map<Tier, List<Lane>> tiers = new LinkedHashMap<>();
    for (Lane delayLane : input.state().lanes()) {
      if (delayLane.successor().isPresent() && !left(input, delayLane).isEmpty()) {
        underWay
            .computeIfAbsent(delayLane.successor().getAsLong(), id -> new ArrayList<>())
            .add(delayLane);
      }
    }
    for (Lane delayLane : Lane.idleDelayLanes(input.state().lanes())) {
      long size = left(input, delayLane).size();
      if (size > 0) {
        tiers
            .computeIfAbsent(
                new Tier(delayLane.key(), tierOf(size, fan)), tier -> new ArrayList<>())
            .add(delayLane);
      }
    }
    Stream<List<Lane>> due =
        tiers.values().stream()
            .filter(tier -> tier.size() >= fan)
            .map(tier -> tier.subList(0, fan));
    return Stream.concat(underWay.values().stream(), due)
        .min(
            Comparator.comparingLong(
                delayLanes -> delayLanes.stream().mapToLong(r -> r.fresh().size()).sum()));
  }

  private static int tierOf(long size, int fan) {
    return size < fan ? 0 : 1 + tierOf(size / fan, fan);
  }

  private static Positions left(Input input, Lane delayLane) {
    return input.readable(delayLane.id(), delayLane.fresh());
  }
}
