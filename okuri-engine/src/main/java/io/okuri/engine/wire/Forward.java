package io.okuri.engine.wire;

import io.okuri.OkuriException;
import io.okuri.engine.format.ByteReader;
import io.okuri.engine.format.ByteWriter;
import io.okuri.engine.transition.ApplyOnce;
import io.okuri.engine.transition.ManifestDraft;
import io.okuri.engine.transition.Transition;
import io.okuri.engine.value.Bytes;
import java.util.List;
import java.util.Optional;

/**
 * One node's operations on one shard, to be decided together and only once, by a coordinator or by
 * the node itself. The outcome has a result or a refusal for each.
 */
public record Forward(ApplyOnce.Id id, List<Operation<?>> operations)
    implements Transition<Optional<Bytes>> {
  @Override
  public Optional<Bytes> apply(ManifestDraft draft) {
    return new ApplyOnce(id, this::applyEach).apply(draft);
  }

  /** With no operations, it only asks for the shard's news. */
  public boolean writes() {
    return !operations.isEmpty();
  }

  /** Reads the next operation's part of an outcome: its result, or nothing if it was refused. */
  public static <R> Optional<R> resultOf(Operation<R> operation, ByteReader outcome) {
    return outcome.optional(() -> operation.readResult(outcome));
  }

  void write(ByteWriter out) {
    out.varint(id.incarnation());
    out.i64(id.node());
    out.varint(id.number());
    out.varint(id.knownToken());
    out.text(id.name());
    out.list(operations, operation -> operation.write(out));
  }

  static Forward read(ByteReader in) {
    ApplyOnce.Id id = new ApplyOnce.Id(in.varint(), in.i64(), in.varint(), in.varint(), in.text());
    in.require(id.name().length() <= 1024, "a node's name is too long");
    return new Forward(id, in.list(() -> Operation.read(in, id.incarnation())));
  }

  private Bytes applyEach(ManifestDraft draft) {
    ByteWriter outcome = new ByteWriter(16);
    operations.forEach(operation -> applyOne(operation, draft, outcome));
    return outcome.bytes();
  }

  private static <R> void applyOne(
      Operation<R> operation, ManifestDraft draft, ByteWriter outcome) {
    int before = draft.changes();
    R result;
    try {
      if (operation.mayFailHalfway()) {
        operation.apply(draft.fork());
      }
      result = operation.apply(draft);
    } catch (OkuriException refusal) {
      if (draft.changes() > before) {
        throw refusal;
      }
      outcome.flag(false);
      return;
    }
    outcome.flag(true);
    operation.writeResult(outcome, result);
  }
}
