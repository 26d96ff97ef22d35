package io.okuri.engine.shard;

import static java.util.concurrent.CompletableFuture.completedFuture;

import io.okuri.Damage;
import io.okuri.DamagedObjectException;
import io.okuri.engine.model.History;
import io.okuri.engine.model.KeyRun;
import io.okuri.engine.model.Lane;
import io.okuri.engine.model.ObjectId;
import io.okuri.engine.model.Positions;
import io.okuri.engine.model.ShardState;
import io.okuri.engine.port.Bucket;
import io.okuri.engine.port.Futures;
import io.okuri.engine.storage.RingSurvey;
import io.okuri.engine.transition.Census;
import io.okuri.engine.transition.Library;
import io.okuri.engine.transition.Loss;
import io.okuri.engine.transition.ReadBudget;
import io.okuri.engine.transition.Reading;
import io.okuri.engine.transition.Repair;
import io.okuri.engine.transition.Transition;
import io.okuri.engine.transition.Walk;
import java.util.ArrayList;
import java.util.HashSet;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.Set;
import java.util.concurrent.CompletableFuture;
import java.util.function.BiFunction;
import java.util.function.Function;
import java.util.stream.Stream;

/** Reads a shard's messages from the bucket, past every cache, and notes what is damaged. */
public final class Audit {
  private static final int SEGMENTS_A_STEP = 32;
  private static final int STEPS_AT_THE_FRONT = 2;

  private final Shard shard;
  private final Tour tour = new Tour();
  private final Set<ObjectId> objects = new HashSet<>();
  private final Map<String, Loss> losses = new LinkedHashMap<>();
  private final Map<KeyRun, Damage> damagedKeys = new LinkedHashMap<>();
  private final List<Damage> damagedSlots = new ArrayList<>();
  private long readable;
  private int steps;

  private Audit(Shard shard) {
    this.shard = shard;
  }

  /** Reads every unsettled message, and every dedup key. */
  public static CompletableFuture<Audit> of(Shard shard) {
    Audit audit = new Audit(shard);
    return audit
        .repeat((state, library) -> audit.step(state, library, state::unsettled))
        .thenCompose(toured -> audit.repeat(audit::stepThroughKeys));
  }

  /** Reads the first few ready messages. Receivers pass over damage, so it gathers there. */
  public static CompletableFuture<Audit> ofFront(Shard shard) {
    Audit audit = new Audit(shard);
    return audit.repeat(
        (state, library) -> {
          Census census = new Census(state, shard.node().ports().now(), library);
          return audit.step(state, library, census::ready) && audit.steps < STEPS_AT_THE_FRONT;
        });
  }

  /** Reads the ring's other slots too. Damage to one stops the queue when its turn comes. */
  public CompletableFuture<Audit> withOlderManifests() {
    History history = shard.ring().head().orElseThrow().history();
    if (history.ringSize() == 1) {
      return completedFuture(this);
    }
    return RingSurvey.of(
            new Bucket(shard.node().ports()), shard.keys(), RingSurvey.slotsUsedBy(history))
        .thenApply(
            survey -> {
              survey.damage().forEach(e -> damagedSlots.add(new Damage(e.key(), e.problem(), 0)));
              return this;
            });
  }

  /** How many objects were read, with the manifest. */
  public long objects() {
    return objects.size() + 1L;
  }

  public long readable() {
    return readable;
  }

  /** One for each damaged object. */
  public List<Damage> damage() {
    return Stream.of(
            damagedSlots.stream(),
            losses.values().stream().map(Loss::damage),
            damagedKeys.values().stream())
        .flatMap(some -> some)
        .toList();
  }

  /** The objects that hold messages up. */
  public List<Loss> losses() {
    return List.copyOf(losses.values());
  }

  /** What sets each damaged object aside. One that the store refuses to read is only reported. */
  public List<Transition<Damage>> repairs(long incarnation) {
    List<Transition<Damage>> repairs = new ArrayList<>();
    for (Loss loss : losses.values()) {
      if (loss.isRefusal()) {
        shard.report(loss.cause());
      } else {
        repairs.add(Repair.of(incarnation, loss));
      }
    }
    damagedKeys.forEach((run, damage) -> repairs.add(Repair.of(incarnation, run, damage)));
    return repairs;
  }

  private CompletableFuture<Audit> repeat(BiFunction<ShardState, Library, Boolean> step) {
    return Futures.repeat(shard.node().loop(), () -> shard.shelf().consultAfresh(step))
        .thenApply(over -> this);
  }

  private boolean step(ShardState state, Library library, Function<Lane, Positions> wanted) {
    ReadBudget budget = new ReadBudget(shard.node().limits());
    Optional<Walk> next = tour.next(state, library, wanted, budget::affordable, SEGMENTS_A_STEP);
    next.ifPresent(walk -> record(state, walk, Reading.of(walk, library)));
    return next.isPresent();
  }

  private void record(ShardState state, Walk walk, Reading reading) {
    objects.addAll(walk.objects());
    readable += reading.found().size();
    steps++;
    Positions unsettled = state.unsettled(state.lane(walk.lane()).orElseThrow());
    for (Loss loss : reading.losses()) {
      losses.merge(
          loss.cause().key(),
          loss.of(loss.positions().intersect(unsettled)),
          (earlier, later) ->
              (later.isRefusal() ? later : earlier)
                  .of(earlier.positions().plus(later.positions())));
    }
    tour.pass(walk);
  }

  private boolean stepThroughKeys(ShardState state, Library library) {
    for (KeyRun run : state.keys().runs()) {
      if (!objects.contains(run.object())) {
        try {
          library.keys(run);
        } catch (DamagedObjectException e) {
          damagedKeys.put(run, new Damage(e.key(), e.problem(), 0));
        }
        return objects.add(run.object());
      }
    }
    return false;
  }
}
