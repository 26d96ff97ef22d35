package io.okuri.engine.worker;

import io.okuri.engine.port.Moment;
import io.okuri.engine.shard.Claimed;

/** A message, from its arrival at a worker until its settlement is committed. */
final class Task {

  private final Claimed message;
  private final Deadlines deadlines;
  private boolean decided;
  private Runnable cancel = () -> {};

  Task(Claimed message, Deadlines deadlines) {
    this.message = message;
    this.deadlines = deadlines;
  }

  Claimed message() {
    return message;
  }

  long group() {
    return message.grant().hold().group();
  }

  Deadlines deadlines() {
    return deadlines;
  }

  Moment renewBy() {
    return deadlines.renewBy();
  }

  Moment startBy() {
    return deadlines.startBy();
  }

  /** A last retry must not fail for another's fault. */
  boolean runsAlone() {
    return message.grant().last() && message.attempt() > 1;
  }

  void onCancel(Runnable action) {
    cancel = action;
  }

  /** Tells its handler, if it has one, to stop. */
  void cancel() {
    cancel.run();
  }

  /** Says true once: to whoever is first to decide what becomes of it. */
  boolean decide() {
    boolean first = !decided;
    decided = true;
    return first;
  }

  boolean isDecided() {
    return decided;
  }
}
