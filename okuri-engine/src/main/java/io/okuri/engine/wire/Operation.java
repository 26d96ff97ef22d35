package io.okuri.engine.wire;

import io.okuri.engine.format.ByteReader;
import io.okuri.engine.format.ByteWriter;
import io.okuri.engine.transition.Transition;

/** A transition that a node can forward, with the encoding of it and of its result. */
public sealed interface Operation<R> extends Transition<R>
    permits AppendOperation, SettleOperation {
  long incarnation();

  /** Whether it can be refused after it has changed a draft. */
  boolean mayFailHalfway();

  void write(ByteWriter out);

  void writeResult(ByteWriter out, R result);

  R readResult(ByteReader in);

  static Operation<?> read(ByteReader in, long incarnation) {
    return in.flag()
        ? SettleOperation.read(in, incarnation)
        : AppendOperation.read(in, incarnation);
  }
}
