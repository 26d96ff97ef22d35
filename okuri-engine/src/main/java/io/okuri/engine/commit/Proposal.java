package io.okuri.engine.commit;

import io.okuri.engine.port.MonotonicTime;
import io.okuri.engine.storage.ManifestStore;
import io.okuri.engine.transition.ManifestDraft;
import io.okuri.engine.transition.Transition;
import java.util.concurrent.CompletableFuture;
import java.util.function.Supplier;

/** An operation that waits for a commit, and the caller that waits for its result. */
final class Proposal<R> {
  /** Who waits for it. */
  enum Kind {
    /** A caller, who is answered by the deadline even if its write is still under way. */
    CALL,
    /**
     * A receive, which has a deadline of its own. A claim that comes late can still be given back.
     */
    CLAIM,
    /** Another node, which does not rely on this one for its deadline. */
    FORWARD,
    /** Nobody. */
    MAINTENANCE
  }

  private final Kind kind;
  private final Supplier<Transition<R>> transition;
  private final CompletableFuture<R> result = new CompletableFuture<>();
  private final ManifestStore.Mark made;
  private final MonotonicTime deadline;
  private MonotonicTime due;

  private String obstacle = "other nodes kept winning";

  /**
   * What a proposal came to on one draft. It is true only once that draft is committed or, if
   * nothing changed, once the draft's base is confirmed.
   */
  record Answer(Proposal<?> proposal, boolean changedDraft, Runnable complete) {}

  Proposal(
      Kind kind,
      Supplier<Transition<R>> transition,
      ManifestStore.Mark made,
      MonotonicTime due,
      MonotonicTime deadline) {
    this.kind = kind;
    this.transition = transition;
    this.made = made;
    this.due = due;
    this.deadline = deadline;
  }

  Answer applyTo(ManifestDraft draft) {
    int before = draft.changes();
    R value = transition.get().apply(draft);
    return new Answer(this, draft.changes() > before, () -> result.complete(value));
  }

  Answer refusal(RuntimeException reason) {
    return new Answer(this, false, () -> fail(reason));
  }

  Kind kind() {
    return kind;
  }

  void waitsFor(RuntimeException noRoom) {
    obstacle = String.valueOf(noRoom.getMessage());
  }

  /** Why it has not been committed yet, if the store is not to blame. */
  String obstacle() {
    return obstacle;
  }

  void fail(RuntimeException reason) {
    result.completeExceptionally(reason);
  }

  CompletableFuture<R> result() {
    return result;
  }

  ManifestStore.Mark made() {
    return made;
  }

  MonotonicTime deadline() {
    return deadline;
  }

  MonotonicTime due() {
    return due;
  }

  void dueAt(MonotonicTime when) {
    due = when;
  }
}
