package io.okuri.engine.browse;

import io.okuri.QueuedMessage;
import io.okuri.engine.context.NodeContext;
import io.okuri.engine.model.Hold;
import io.okuri.engine.model.Lane;
import io.okuri.engine.model.ManifestState;
import io.okuri.engine.model.Positions;
import io.okuri.engine.read.LoadedObjectReader;
import io.okuri.engine.read.MessageCounts;
import io.okuri.engine.read.MessageView;
import io.okuri.engine.read.ReadBudget;
import io.okuri.engine.read.RecordReadResult;
import io.okuri.engine.read.ShardCursor;
import io.okuri.engine.read.UnreadableMessages;
import io.okuri.engine.storage.ManifestStore;
import io.okuri.engine.storage.ShardObjects;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.Set;
import java.util.concurrent.CompletableFuture;

/** Reads a shard's ready messages without claiming them, a stretch at a time. */
public final class MessageBrowser {
  private static final int FIRST_SLICE = 16;
  private static final int LONGEST_SLICE = 4096;
  private static final int SEGMENTS_A_STEP = 32;

  /** Some messages of one lane, which damage may make none. */
  public record Slice(
      long lane, List<RecordReadResult.Found> found, List<UnreadableMessages> losses) {}

  private final NodeContext node;
  private final ManifestStore manifests;
  private final ShardObjects objects;
  private final ManifestState start;
  private final Set<Hold> also;
  private final boolean inOrder;
  private final ShardCursor cursor = new ShardCursor();
  private int length = FIRST_SLICE;

  /**
   * Leaves out what is sent from now on, so that it ends however busy the queue is.
   *
   * @param also holds whose messages are wanted though they are not ready
   * @param inOrder whether to end at the first fresh message that is not due
   */
  public MessageBrowser(
      NodeContext node,
      ManifestStore manifests,
      ShardObjects objects,
      Set<Hold> also,
      boolean inOrder) {
    this.node = node;
    this.manifests = manifests;
    this.objects = objects;
    this.start = manifests.state();
    this.also = also;
    this.inOrder = inOrder;
  }

  /** The next few messages, more each time. At the end it gives nothing at all. */
  public CompletableFuture<Optional<List<QueuedMessage>>> next() {
    int max = length;
    length = Math.min(4 * length, LONGEST_SLICE);
    return next(max).thenApply(slice -> slice.map(this::show));
  }

  public CompletableFuture<Optional<Slice>> next(int max) {
    return objects.query((state, reader) -> step(state, reader, max));
  }

  private Optional<Slice> step(ManifestState state, LoadedObjectReader reader, int max) {
    state.definition().requireLive(start.definition().incarnation());
    MessageCounts counts = new MessageCounts(state, node.ports().now(), reader);
    ReadBudget budget = new ReadBudget(node.limits());
    return cursor
        .next(
            state,
            reader,
            lane -> wanted(state, lane, counts.ready(lane)),
            (lane, all) -> budget.affordable(lane, all.take(max)),
            SEGMENTS_A_STEP)
        .map(
            walk -> {
              RecordReadResult reading = RecordReadResult.of(walk, reader);
              reading.losses().forEach(objects::avoid);
              cursor.pass(walk);
              return new Slice(walk.lane(), reading.found(), reading.losses());
            });
  }

  private Positions wanted(ManifestState state, Lane lane, Positions ready) {
    Positions notDue = lane.fresh().minus(ready);
    // A new delay lane may have older messages, which were relocated.
    long end = start.lane(lane.id()).map(Lane::end).orElse(lane.isDelayLane() ? lane.end() : 0);
    return ready
        .plus(state.held(lane.id(), also::contains))
        .within(0, inOrder && !notDue.isEmpty() ? Math.min(end, notDue.first()) : end);
  }

  private List<QueuedMessage> show(Slice slice) {
    Positions shown =
        Positions.of(slice.found().stream().mapToLong(RecordReadResult.Found::position));
    Map<Long, Integer> attempts = new HashMap<>();
    manifests
        .state()
        .holds()
        .forEach(
            (hold, positions) -> {
              if (hold.lane() == slice.lane()) {
                positions.intersect(shown).stream().forEach(p -> attempts.put(p, hold.attempts()));
              }
            });
    return slice.found().stream()
        .<QueuedMessage>map(
            found ->
                new MessageView(
                    found,
                    attempts.getOrDefault(found.position(), found.encoded().metadata().attempts()),
                    start.definition().ordering()))
        .toList();
  }
}
