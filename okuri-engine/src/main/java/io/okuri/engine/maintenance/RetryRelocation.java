package io.okuri.engine.maintenance;

import static java.util.Objects.requireNonNull;

import io.okuri.engine.hold.Hold;
import io.okuri.engine.hold.RetryErrors;
import io.okuri.engine.lane.DeliveryMetadata;
import io.okuri.engine.lane.EncodedRecord;
import io.okuri.engine.lane.JobDetails;
import io.okuri.engine.lane.Lane;
import io.okuri.engine.lane.LaneKey;
import io.okuri.engine.read.ExtentWalk;
import io.okuri.engine.read.LoadedObjectReader;
import io.okuri.engine.read.ReadBudget;
import io.okuri.engine.read.RecordReadResult;
import io.okuri.engine.transition.HoldTable;
import io.okuri.engine.transition.Relocation;
import io.okuri.engine.value.Positions;
import java.time.Duration;
import java.time.Instant;
import java.util.ArrayList;
import java.util.Comparator;
import java.util.HashMap;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.TreeMap;
import java.util.stream.Collectors;

/**
 * Copies messages that wait for a retry to a delay lane, where they cost the manifest nothing. A
 * FIFO queue keeps its own in place: there a wait blocks its group, so there are no more than there
 * are groups.
 */
final class RetryRelocation implements MaintenanceTask {
  /** A message that is due sooner than this would be claimed before its copy was in place. */
  private static final Duration WORTH_MOVING = Duration.ofSeconds(1);

  private static final int SEGMENTS_A_STEP = 32;

  /**
   * Holds are charged at format 1's size. Format 2's are smaller, but take as long in each commit.
   */
  private static final int OLDEST_FORMAT = 1;

  @Override
  public boolean isNeeded(Input input) {
    return !input.state().settings().fifo()
        && waiting(input).entrySet().stream()
                .mapToLong(
                    entry -> HoldTable.charge(entry.getKey(), entry.getValue(), OLDEST_FORMAT))
                .sum()
            >= input.limits().waitingBytes();
  }

  @Override
  public boolean isUrgent() {
    return true;
  }

  @Override
  public Work plan(Input input, LoadedObjectReader reader) {
    Map<Hold, Positions> waiting = waiting(input);
    Map<Long, List<Hold>> byLane =
        waiting.keySet().stream()
            .collect(Collectors.groupingBy(Hold::lane, TreeMap::new, Collectors.toList()));
    List<List<Hold>> mostFirst =
        byLane.values().stream().sorted(Comparator.comparingInt(holds -> -holds.size())).toList();
    Lane first = laneOf(input, mostFirst.get(0));
    LaneKey key = first.key().mixed();
    ReadBudget budget = new ReadBudget(input.limits());
    List<RelocatedMessage> copies = new ArrayList<>();
    Map<List<Hold>, Positions> step = new LinkedHashMap<>();
    long left = input.limits().batchMessages();
    for (List<Hold> holds : mostFirst) {
      Lane lane = laneOf(input, holds);
      // Tenants' lanes go together, since each may have only a few.
      if (lane.id() == first.id() || (key.isMixed() && lane.key().mixed().equals(key))) {
        Positions some =
            budget.affordable(
                lane, Positions.union(holds.stream().map(waiting::get).toList()).take(left));
        budget.spend(lane, some);
        left -= some.size();
        step.put(holds, some);
      }
    }
    LoadedObjectReader.forEach(
        step.entrySet(),
        part ->
            copies.addAll(
                copy(
                    input.state().jobs().errors(),
                    laneOf(input, part.getKey()),
                    part.getKey(),
                    part.getValue(),
                    waiting,
                    reader)));
    return RelocatedMessage.toDelayLane(key, copies, List.of());
  }

  private static Lane laneOf(Input input, List<Hold> holds) {
    return input.state().lane(holds.get(0).lane()).orElseThrow();
  }

  private static List<RelocatedMessage> copy(
      RetryErrors errors,
      Lane lane,
      List<Hold> holds,
      Positions some,
      Map<Hold, Positions> waiting,
      LoadedObjectReader reader) {
    Map<Long, Hold> holdAt = new HashMap<>();
    for (Hold hold : holds) {
      requireNonNull(waiting.get(hold)).intersect(some).stream().forEach(p -> holdAt.put(p, hold));
    }
    return DamageFound.clear(
            RecordReadResult.of(ExtentWalk.over(lane, some, SEGMENTS_A_STEP, reader), reader))
        .stream()
        .map(found -> copy(found, requireNonNull(holdAt.get(found.position())), errors))
        .toList();
  }

  private static RelocatedMessage copy(
      RecordReadResult.Found found, Hold hold, RetryErrors errors) {
    DeliveryMetadata old = found.encoded().metadata();
    JobDetails job =
        old.job().withError(errors.at(hold.lane(), found.position()).or(old.job()::error));
    return new RelocatedMessage(
        new Relocation.Source(hold.lane(), Optional.of(hold), found.position()),
        new EncodedRecord(
            new DeliveryMetadata(hold.attempts(), hold.hidden(), old.group(), job),
            found.encoded().record()));
  }

  private static Map<Hold, Positions> waiting(Input input) {
    Instant soon = input.now().plus(WORTH_MOVING);
    // A schedule finds out whether its last run is unsettled by looking where it put it.
    Map<Long, Positions> runs = new HashMap<>();
    input.state().jobs().schedules().stream()
        .flatMap(schedule -> schedule.last().stream())
        .forEach(run -> runs.merge(run.lane(), Positions.of(run.position()), Positions::plus));
    Map<Hold, Positions> waiting = new LinkedHashMap<>();
    input
        .state()
        .holds()
        .forEach(
            (hold, positions) -> {
              if (hold.status() instanceof Hold.Waiting && hold.hidden().contains(soon)) {
                waiting.put(
                    hold,
                    input
                        .readable(hold.lane(), positions)
                        .minus(runs.getOrDefault(hold.lane(), Positions.NONE)));
              }
            });
    waiting.values().removeIf(Positions::isEmpty);
    return waiting;
  }
}
