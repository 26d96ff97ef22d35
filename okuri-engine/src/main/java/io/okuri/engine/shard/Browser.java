package io.okuri.engine.shard;

import io.okuri.QueuedMessage;
import io.okuri.engine.model.Lane;
import io.okuri.engine.model.ShardState;
import io.okuri.engine.transition.Census;
import io.okuri.engine.transition.Library;
import io.okuri.engine.transition.ReadBudget;
import io.okuri.engine.transition.Reading;
import io.okuri.engine.transition.Walk;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.concurrent.CompletableFuture;

/** Reads a shard's ready messages without claiming them, in stretches that grow as it goes. */
public final class Browser {
  private static final int FIRST_STRETCH = 16;
  private static final int LONGEST_STRETCH = 4096;
  private static final int SEGMENTS_A_STEP = 32;

  private final Shard shard;
  private final ShardState start;
  private final Tour tour = new Tour();
  private int stretch = FIRST_STRETCH;

  /** Leaves out what is sent from now on, so that it ends however busy the queue is. */
  public Browser(Shard shard) {
    this.shard = shard;
    this.start = shard.ring().state();
  }

  /** The next few messages, which damage may make none. At the end it gives nothing at all. */
  public CompletableFuture<Optional<List<QueuedMessage>>> next() {
    return shard.shelf().consult(this::step);
  }

  private Optional<List<QueuedMessage>> step(ShardState state, Library library) {
    state.definition().requireLive(start.definition().incarnation());
    Census census = new Census(state, shard.node().ports().now());
    ReadBudget budget = new ReadBudget(shard.node().limits());
    return tour.next(
            state,
            library,
            lane ->
                census
                    .ready(lane)
                    .within(0, lane.id() == Lane.LOG ? start.log().end() : lane.end()),
            (lane, all) -> budget.affordable(lane, all.take(stretch)),
            SEGMENTS_A_STEP)
        .map(walk -> show(state, walk, Reading.of(walk, library)));
  }

  private List<QueuedMessage> show(ShardState state, Walk walk, Reading reading) {
    reading.losses().forEach(shard.shelf()::avoid);
    tour.pass(walk);
    stretch = Math.min(4 * stretch, LONGEST_STRETCH);
    Map<Long, Integer> attempts = new HashMap<>();
    long first = walk.pieces().isEmpty() ? 0 : walk.pieces().get(0).positions().first();
    state
        .holds()
        .forEach(
            (hold, positions) -> {
              if (hold.lane() == walk.lane()) {
                positions.within(first, walk.end()).stream()
                    .forEach(position -> attempts.put(position, hold.attempts()));
              }
            });
    return reading.found().stream()
        .<QueuedMessage>map(
            found ->
                new StoredMessage(
                    found,
                    attempts.getOrDefault(found.position(), found.parcel().traits().attempts())))
        .toList();
  }
}
