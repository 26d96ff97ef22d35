package io.okuri.engine.transition;

import io.okuri.OkuriException;
import io.okuri.UnsafeStoreException;
import io.okuri.engine.manifest.ForwardRecord;
import io.okuri.engine.value.Bytes;
import io.okuri.engine.value.TimeWindow;
import java.time.Duration;
import java.util.Optional;

/**
 * Decides a node's forward, of which several copies may reach the shard, in any order and at any
 * time. The first records its outcome, and the others get that.
 *
 * <p>The result is empty if the forward will never be applied from now on, and what became of it
 * earlier is no longer known.
 *
 * @param work gives the outcome, in which a refusal is one like any other
 */
public record ApplyOnce(Id id, Transition<Bytes> work) implements Transition<Optional<Bytes>> {
  /**
   * Far longer than a node goes on asking. Dropping a record early only makes an outcome unknown.
   */
  private static final Duration KEPT = Duration.ofMinutes(2);

  /**
   * Which forward it is.
   *
   * @param number higher for each that the node makes
   * @param knownToken the shard's next token, as the node knew it when it made this
   */
  public record Id(long incarnation, long node, long number, long knownToken, String name) {}

  @Override
  public Optional<Bytes> apply(ManifestDraft draft) {
    draft.definition().requireLive(id.incarnation());
    if (!draft.hasFormat2()) {
      throw new OkuriException("a queue of format 1 cannot take a forward");
    }
    if (id.knownToken() > draft.nextToken()) {
      throw new UnsafeStoreException(
          "the queue has gone back to before what this node has heard of it: the store was restored. Restart the node");
    }
    Optional<ForwardRecord> last = draft.forwards().lastOf(id.node());
    if (last.isPresent() && last.get().number() >= id.number()) {
      return last.filter(record -> record.number() == id.number()).map(ForwardRecord::outcome);
    }
    if (draft.forwards().mayHaveForgotten(id.node(), id.knownToken())) {
      return Optional.empty();
    }
    Bytes outcome = work.apply(draft);
    draft.record(
        new ForwardRecord(
            id.node(),
            id.number(),
            draft.newToken(),
            TimeWindow.lasting(KEPT, draft.now()),
            id.name(),
            outcome));
    return Optional.of(outcome);
  }
}
