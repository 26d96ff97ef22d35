package io.okuri.engine.chore;

import static java.util.Objects.requireNonNull;

import io.okuri.engine.model.Hold;
import io.okuri.engine.model.Lane;
import io.okuri.engine.model.Parcel;
import io.okuri.engine.model.Positions;
import io.okuri.engine.model.Traits;
import io.okuri.engine.transition.Holds;
import io.okuri.engine.transition.Library;
import io.okuri.engine.transition.ReadBudget;
import io.okuri.engine.transition.Reading;
import io.okuri.engine.transition.Relocation;
import io.okuri.engine.transition.Walk;
import java.time.Duration;
import java.time.Instant;
import java.util.Collections;
import java.util.Comparator;
import java.util.HashMap;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.TreeMap;
import java.util.stream.Collectors;

/**
 * Copies messages that wait for a retry to a run, where they cost the manifest nothing. A FIFO
 * queue keeps its own in place: there a wait blocks its group, so there are no more than there are
 * groups.
 */
final class Relocating implements Chore {
  /** A message that is due sooner than this would be claimed before its copy was in place. */
  private static final Duration WORTH_MOVING = Duration.ofSeconds(1);

  private static final int SEGMENTS_A_STEP = 32;

  @Override
  public boolean isNeeded(Scene scene) {
    return !scene.state().settings().fifo()
        && waiting(scene).entrySet().stream()
                .mapToLong(entry -> Holds.charge(entry.getKey(), entry.getValue()))
                .sum()
            >= scene.limits().waitingBytes();
  }

  @Override
  public boolean isUrgent() {
    return true;
  }

  @Override
  public Work plan(Scene scene, Library library) {
    Map<Hold, Positions> waiting = waiting(scene);
    Map<Long, List<Hold>> byLane =
        waiting.keySet().stream()
            .collect(Collectors.groupingBy(Hold::lane, TreeMap::new, Collectors.toList()));
    List<Hold> holds = Collections.max(byLane.values(), Comparator.comparingInt(List::size));
    Lane lane = scene.state().lane(holds.get(0).lane()).orElseThrow();
    Positions all = Positions.union(holds.stream().map(waiting::get).toList());
    Positions some =
        new ReadBudget(scene.limits()).affordable(lane, all.take(scene.limits().batchMessages()));
    Reading reading = Reading.of(Walk.over(lane, some, SEGMENTS_A_STEP, library), library);
    Map<Long, Hold> holdAt = new HashMap<>();
    for (Hold hold : holds) {
      requireNonNull(waiting.get(hold)).within(0, some.end()).stream()
          .forEach(p -> holdAt.put(p, hold));
    }
    return Copy.toRun(
        Obstacle.clear(reading).stream()
            .map(found -> copy(found, requireNonNull(holdAt.get(found.position()))))
            .toList(),
        List.of());
  }

  private static Copy copy(Reading.Found found, Hold hold) {
    return new Copy(
        new Relocation.Source(hold.lane(), Optional.of(hold), found.position()),
        new Parcel(
            new Traits(hold.attempts(), hold.hidden(), hold.group()), found.parcel().record()));
  }

  private static Map<Hold, Positions> waiting(Scene scene) {
    Instant soon = scene.now().plus(WORTH_MOVING);
    Map<Hold, Positions> waiting = new LinkedHashMap<>();
    scene
        .state()
        .holds()
        .forEach(
            (hold, positions) -> {
              if (hold.status() instanceof Hold.Waiting && hold.hidden().contains(soon)) {
                waiting.put(hold, scene.readable(hold.lane(), positions));
              }
            });
    waiting.values().removeIf(Positions::isEmpty);
    return waiting;
  }
}
