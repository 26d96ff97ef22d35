package io.okuri.engine.shard;

import io.okuri.engine.model.ObjectId;
import io.okuri.engine.model.Positions;
import io.okuri.engine.model.ShardState;
import io.okuri.engine.port.Futures;
import io.okuri.engine.transition.Library;
import io.okuri.engine.transition.Loss;
import io.okuri.engine.transition.ReadBudget;
import io.okuri.engine.transition.Reading;
import io.okuri.engine.transition.Walk;
import java.util.HashSet;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.Set;
import java.util.concurrent.CompletableFuture;

/** Reads every unsettled message of a shard from the bucket, and notes what is damaged. */
public final class Audit {
  private static final int SEGMENTS_A_STEP = 32;

  private final Shard shard;
  private final Tour tour = new Tour();
  private final Set<ObjectId> objects = new HashSet<>();
  private final Map<String, Loss> losses = new LinkedHashMap<>();
  private long readable;

  private Audit(Shard shard) {
    this.shard = shard;
  }

  public static CompletableFuture<Audit> of(Shard shard) {
    Audit audit = new Audit(shard);
    return Futures.repeat(shard.node().loop(), () -> shard.shelf().consultAfresh(audit::step))
        .thenApply(toured -> audit);
  }

  /** How many objects were read, with the manifest. */
  public long objects() {
    return objects.size() + 1L;
  }

  public long readable() {
    return readable;
  }

  /** One for each damaged object, with those of its positions that are unsettled and unreadable. */
  public List<Loss> losses() {
    return List.copyOf(losses.values());
  }

  private boolean step(ShardState state, Library library) {
    Optional<Walk> next =
        tour.next(
            state,
            library,
            state::unsettled,
            new ReadBudget(shard.node().limits())::affordable,
            SEGMENTS_A_STEP);
    next.ifPresent(walk -> record(state, walk, Reading.of(walk, library)));
    return next.isPresent();
  }

  private void record(ShardState state, Walk walk, Reading reading) {
    objects.addAll(walk.objects());
    readable += reading.found().size();
    Positions unsettled = state.unsettled(state.lane(walk.lane()).orElseThrow());
    for (Loss loss : reading.losses()) {
      losses.merge(
          loss.cause().key(),
          loss.of(loss.positions().intersect(unsettled)),
          (earlier, later) -> earlier.of(earlier.positions().plus(later.positions())));
    }
    tour.pass(walk);
  }
}
