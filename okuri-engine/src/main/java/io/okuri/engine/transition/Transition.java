package io.okuri.engine.transition;

import io.okuri.OkuriException;

/** One operation on a shard. */
@FunctionalInterface
public interface Transition<R> {
  /**
   * Changes the draft, or leaves it be, and gives a result that holds if the draft is committed. An
   * {@link OkuriException} is a result like any other, and discards this transition's changes.
   */
  R apply(ManifestDraft draft);
}
