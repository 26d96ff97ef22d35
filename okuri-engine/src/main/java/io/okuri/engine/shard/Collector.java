package io.okuri.engine.shard;

import io.okuri.engine.model.ObjectId;
import io.okuri.engine.model.Quarantined;
import io.okuri.engine.model.ShardState;
import io.okuri.engine.port.Alarm;
import io.okuri.engine.port.Bucket;
import io.okuri.engine.port.Futures;
import io.okuri.engine.port.Loop;
import io.okuri.engine.port.Moment;
import io.okuri.engine.transition.Library;
import io.okuri.engine.transition.Upkeep;
import io.okuri.engine.transition.Walk;
import java.time.Duration;
import java.util.HashSet;
import java.util.List;
import java.util.Optional;
import java.util.Set;
import java.util.concurrent.CompletableFuture;

/**
 * Deletes the objects of a shard that no manifest will ever need.
 *
 * <p>An upload is never judged by its age, because a fast clock would then delete one that is about
 * to be committed. A commit at epoch E adds only uploads of E or E - 1. So one of E - 2 or earlier
 * that a manifest of epoch E does not reach is unreachable for good.
 */
public final class Collector {
  /** The time from a commit to a sweep, and the least that an epoch lasts in the background. */
  static final Duration INTERVAL = Duration.ofMinutes(5);

  private static final int SEGMENTS_A_STEP = 1024;

  private final Shard shard;
  private final Loop loop;
  private final Alarm alarm;
  private long watchedEpoch = -1;
  private Moment watchedSince;

  Collector(Shard shard) {
    this.shard = shard;
    this.loop = shard.node().loop();
    this.alarm = new Alarm(loop, this::sweepInBackground);
    this.watchedSince = loop.now();
  }

  /** Ages every upload past the fence, and sweeps. A send that is caught out uploads again. */
  public CompletableFuture<Long> collectNow() {
    return shard
        .current()
        .thenCompose(state -> shard.committer().submit(Upkeep.advanceEpoch(state.epoch(), 2)))
        .thenCompose(epoch -> sweep());
  }

  /** Deletes what is already past the fence, and counts it. */
  public CompletableFuture<Long> sweep() {
    Sweep sweep = new Sweep();
    return sweep.run().thenApply(done -> sweep.deleted);
  }

  void committed() {
    watchEpoch();
    alarm.ringBy(loop.now().plus(INTERVAL));
  }

  private void watchEpoch() {
    if (shard.ring().state().epoch() != watchedEpoch) {
      watchedEpoch = shard.ring().state().epoch();
      watchedSince = loop.now();
    }
  }

  private void sweepInBackground() {
    Sweep sweep = new Sweep();
    Futures.when(
        sweep.run(),
        done -> {
          watchEpoch();
          if (sweep.sparedGarbage && loop.hasPassed(watchedSince.plus(INTERVAL))) {
            shard.inBackground(shard.committer().submit(Upkeep.advanceEpoch(watchedEpoch, 1)));
          } else if (sweep.sparedGarbage) {
            alarm.ringBy(watchedSince.plus(INTERVAL));
          }
        },
        shard::report);
  }

  private final class Sweep {
    private final Tour tour = new Tour();
    private final Set<ObjectId> reached = new HashSet<>();
    private long fence;

    private final Set<Quarantined> setAside = new HashSet<>();

    private long deleted;
    private boolean sparedGarbage;

    /** The first read also shows a fork, which a commit in the place of a lost slot would be. */
    CompletableFuture<Void> run() {
      return shard.current().thenCompose(this::run);
    }

    private CompletableFuture<Void> run(ShardState start) {
      fence = start.epoch() - 2;
      return Futures.repeat(loop, () -> shard.shelf().consult(this::step))
          .thenCompose(
              toured ->
                  new Bucket(shard.node().ports()).list(shard.keys().objects(), this::delete));
    }

    private boolean step(ShardState state, Library library) {
      state.keys().runs().forEach(run -> reached.add(run.object()));
      state.holds().keySet().forEach(hold -> hold.lease().ifPresent(reached::add));
      setAside.addAll(state.quarantine());
      Optional<Walk> next =
          tour.next(state, library, state::unsettled, (lane, all) -> all, SEGMENTS_A_STEP);
      next.ifPresent(this::reach);
      return next.isPresent();
    }

    private void reach(Walk walk) {
      if (!walk.losses().isEmpty()) {
        // Unread is not unreachable.
        throw walk.losses().get(0).cause();
      }
      reached.addAll(walk.objects());
      tour.pass(walk);
    }

    private CompletableFuture<Void> delete(List<String> listed) {
      List<ObjectId> unreached =
          listed.stream()
              .flatMap(key -> shard.keys().parse(key).stream())
              .filter(object -> !reached.contains(object))
              .filter(object -> setAside.stream().noneMatch(entry -> entry.protects(object)))
              .toList();
      List<ObjectId> garbage = unreached.stream().filter(o -> o.epoch() <= fence).toList();
      sparedGarbage |= garbage.size() < unreached.size();
      deleted += garbage.size();
      return shard.shelf().delete(garbage);
    }
  }
}
