package io.okuri.simulation.check;

import java.io.Serializable;
import java.util.List;
import java.util.UUID;
import org.jspecify.annotations.Nullable;

/** What a client was told. */
public sealed interface Reply extends Serializable {
  record Sent(UUID id, boolean repeat, @Nullable Long sequence) implements Reply {}

  record Received(List<DeliveredMessage> messages) implements Reply {}

  /** For each receipt, whether it was applied or was stale. */
  record Settled(List<Boolean> applied) implements Reply {}

  /** What a handler is about to tell its worker, which may or may not get to commit it. */
  record Handled(Verdict verdict) implements Reply {}

  /** A queue's format, with its totals if they were asked for and it keeps them. */
  record Described(int format, @Nullable Totals totals) implements Reply {}

  /**
   * What a call by id found.
   *
   * @param answer the name of a job's state or of a change's outcome, or {@code NOT_FOUND}
   * @param result up to its first space. Every ack's is its message's label, a slash and its
   *     attempt
   */
  record Found(String answer, int attempts, @Nullable String result) implements Reply {}

  record Done() implements Reply {}

  /** The call had no effect, and never will. */
  record Failed(String reason) implements Reply {}

  /** The call may have had its effect, or may yet. */
  record Unknown(String reason) implements Reply {}
}
