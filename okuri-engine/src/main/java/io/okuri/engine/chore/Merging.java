package io.okuri.engine.chore;

import io.okuri.DamagedObjectException;
import io.okuri.engine.model.Lane;
import io.okuri.engine.model.Positions;
import io.okuri.engine.model.Slot;
import io.okuri.engine.transition.Library;
import io.okuri.engine.transition.Loss;
import io.okuri.engine.transition.Reading;
import io.okuri.engine.transition.Relocation;
import io.okuri.engine.transition.Walk;
import java.util.ArrayList;
import java.util.Collections;
import java.util.Comparator;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.TreeMap;
import java.util.stream.Stream;

/**
 * Merges runs of like size, so that there are few runs and each message is copied only a few times.
 *
 * <p>A step moves one segment's worth from the fronts of the runs to their successor. The manifest
 * names that successor, so any node can take the next step, and a merge of any size needs no more
 * memory than one step does.
 */
final class Merging implements Chore {
  private static final int SEGMENTS_A_RUN = 4;

  private record Front(Lane run, Slot slot) {
    long due() {
      return slot.traits().hidden().until();
    }
  }

  @Override
  public boolean isNeeded(Scene scene) {
    boolean canWait = scene.state().lanes().size() < scene.limits().lanes() / 2;
    return !(scene.passing() && canWait) && smallestMerge(scene).isPresent();
  }

  @Override
  public boolean isUrgent() {
    return true;
  }

  @Override
  public Work plan(Scene scene, Library library) {
    List<Lane> runs = smallestMerge(scene).orElseThrow();
    List<Front> step = earliest(scene, runs, library);
    List<Copy> copies = new ArrayList<>();
    Library.forEach(
        runs,
        run -> {
          Positions positions =
              Positions.of(
                  step.stream()
                      .filter(f -> f.run().id() == run.id())
                      .mapToLong(f -> f.slot().position()));
          for (Reading.Found found : Obstacle.clear(Reading.of(run, positions, library))) {
            Relocation.Source source =
                new Relocation.Source(run.id(), Optional.empty(), found.position());
            copies.add(new Copy(source, found.parcel()));
          }
        });
    return Copy.toRun(copies, runs.stream().map(Lane::id).toList());
  }

  /** A batch of the messages that are due first, of those that no unread one can be due before. */
  private static List<Front> earliest(Scene scene, List<Lane> runs, Library library) {
    List<Front> known = new ArrayList<>();
    List<Long> horizons = new ArrayList<>(List.of(Long.MAX_VALUE));
    Library.forEach(
        runs,
        run -> {
          List<Front> front = frontOf(scene, run, library);
          known.addAll(front);
          if (front.size() < left(scene, run).size()) {
            horizons.add(front.get(front.size() - 1).due());
          }
        });
    known.sort(Comparator.comparingLong(Front::due));
    long horizon = Collections.min(horizons);
    int count = 0;
    long bytes = 0;
    while (count < Math.min(known.size(), scene.limits().batchMessages())
        && bytes < scene.limits().batchBytes()
        && known.get(count).due() <= horizon) {
      bytes += known.get(count++).slot().length();
    }
    return known.subList(0, count);
  }

  private static List<Front> frontOf(Scene scene, Lane run, Library library) {
    Positions wanted = left(scene, run).take(scene.limits().batchMessages() / SEGMENTS_A_RUN);
    Walk walk = Walk.over(run, wanted, SEGMENTS_A_RUN, library);
    List<Loss> losses = new ArrayList<>(walk.losses());
    List<Front> front = new ArrayList<>();
    Library.forEach(
        walk.pieces(),
        piece -> {
          try {
            library.index(piece.segment()).stream()
                .filter(slot -> wanted.contains(slot.position()))
                .forEach(slot -> front.add(new Front(run, slot)));
          } catch (DamagedObjectException damage) {
            losses.add(new Loss(run.id(), piece.segment(), piece.segment().span(), damage));
          }
        });
    Obstacle.requireNone(losses);
    return front;
  }

  /** Of the merges that are under way or are due, the one with least to do. */
  private static Optional<List<Lane>> smallestMerge(Scene scene) {
    int fan = scene.limits().mergeRuns();
    Map<Long, List<Lane>> underWay = new TreeMap<>();
    Map<Integer, List<Lane>> tiers = new TreeMap<>();
    for (Lane run : scene.state().lanes()) {
      if (run.successor().isPresent() && !left(scene, run).isEmpty()) {
        underWay.computeIfAbsent(run.successor().getAsLong(), id -> new ArrayList<>()).add(run);
      }
    }
    for (Lane run : Lane.idleRuns(scene.state().lanes())) {
      long size = left(scene, run).size();
      if (size > 0) {
        tiers.computeIfAbsent(tierOf(size, fan), tier -> new ArrayList<>()).add(run);
      }
    }
    Stream<List<Lane>> due =
        tiers.values().stream()
            .filter(tier -> tier.size() >= fan)
            .map(tier -> tier.subList(0, fan));
    return Stream.concat(underWay.values().stream(), due)
        .min(
            Comparator.comparingLong(runs -> runs.stream().mapToLong(r -> r.fresh().size()).sum()));
  }

  private static int tierOf(long size, int fan) {
    return size < fan ? 0 : 1 + tierOf(size / fan, fan);
  }

  private static Positions left(Scene scene, Lane run) {
    return scene.readable(run.id(), run.fresh());
  }
}
