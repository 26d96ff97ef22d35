package io.okuri.engine.shard;

import io.okuri.QueuedMessage;
import io.okuri.engine.model.Hold;
import io.okuri.engine.model.Lane;
import io.okuri.engine.model.Positions;
import io.okuri.engine.model.ShardState;
import io.okuri.engine.transition.Census;
import io.okuri.engine.transition.Library;
import io.okuri.engine.transition.Loss;
import io.okuri.engine.transition.ReadBudget;
import io.okuri.engine.transition.Reading;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.Set;
import java.util.concurrent.CompletableFuture;

/** Reads a shard's ready messages without claiming them, a stretch at a time. */
public final class Browser {
  private static final int FIRST_STRETCH = 16;
  private static final int LONGEST_STRETCH = 4096;
  private static final int SEGMENTS_A_STEP = 32;

  /** Some messages of one lane, which damage may make none. */
  public record Stretch(long lane, List<Reading.Found> found, List<Loss> losses) {}

  private final Shard shard;
  private final ShardState start;
  private final Set<Hold> also;
  private final boolean inOrder;
  private final Tour tour = new Tour();
  private int length = FIRST_STRETCH;

  /**
   * Leaves out what is sent from now on, so that it ends however busy the queue is.
   *
   * @param also holds whose messages are wanted though they are not ready
   * @param inOrder whether to end at the first fresh message that is not due
   */
  public Browser(Shard shard, Set<Hold> also, boolean inOrder) {
    this.shard = shard;
    this.start = shard.ring().state();
    this.also = also;
    this.inOrder = inOrder;
  }

  /** The next few messages, more each time. At the end it gives nothing at all. */
  public CompletableFuture<Optional<List<QueuedMessage>>> next() {
    int max = length;
    length = Math.min(4 * length, LONGEST_STRETCH);
    return next(max).thenApply(stretch -> stretch.map(this::show));
  }

  public CompletableFuture<Optional<Stretch>> next(int max) {
    return shard.shelf().consult((state, library) -> step(state, library, max));
  }

  private Optional<Stretch> step(ShardState state, Library library, int max) {
    state.definition().requireLive(start.definition().incarnation());
    Census census = new Census(state, shard.node().ports().now(), library);
    ReadBudget budget = new ReadBudget(shard.node().limits());
    return tour.next(
            state,
            library,
            lane -> wanted(state, lane, census.ready(lane)),
            (lane, all) -> budget.affordable(lane, all.take(max)),
            SEGMENTS_A_STEP)
        .map(
            walk -> {
              Reading reading = Reading.of(walk, library);
              reading.losses().forEach(shard.shelf()::avoid);
              tour.pass(walk);
              return new Stretch(walk.lane(), reading.found(), reading.losses());
            });
  }

  private Positions wanted(ShardState state, Lane lane, Positions ready) {
    Positions notDue = lane.fresh().minus(ready);
    long end = start.lane(lane.id()).orElse(lane).end();
    return ready
        .plus(state.held(lane.id(), also::contains))
        .within(0, inOrder && !notDue.isEmpty() ? Math.min(end, notDue.first()) : end);
  }

  private List<QueuedMessage> show(Stretch stretch) {
    Positions shown = Positions.of(stretch.found().stream().mapToLong(Reading.Found::position));
    Map<Long, Integer> attempts = new HashMap<>();
    shard
        .ring()
        .state()
        .holds()
        .forEach(
            (hold, positions) -> {
              if (hold.lane() == stretch.lane()) {
                positions.intersect(shown).stream().forEach(p -> attempts.put(p, hold.attempts()));
              }
            });
    return stretch.found().stream()
        .<QueuedMessage>map(
            found ->
                new StoredMessage(
                    found,
                    attempts.getOrDefault(found.position(), found.parcel().traits().attempts())))
        .toList();
  }
}
