package io.okuri.engine.worker;

import static java.util.Objects.requireNonNull;

import io.okuri.engine.model.Ticket;
import io.okuri.engine.port.Moment;
import io.okuri.engine.shard.Claimed;
import io.okuri.engine.transition.Demand;
import io.okuri.engine.transition.Grant;
import java.util.UUID;
import org.jspecify.annotations.Nullable;

/** A message, from its arrival at a worker until its settlement is committed. */
final class Task {
  private final UUID id;
  private final Grant grant;
  private final Ticket ticket;
  private final int size;
  private final Deadlines deadlines;

  /** Let go of once the task is decided, since its settlement may wait out an outage. */
  private @Nullable Claimed message;

  private Runnable cancel = () -> {};

  Task(Claimed message, Deadlines deadlines) {
    this.message = message;
    this.id = message.id();
    this.grant = message.grant();
    this.ticket = message.ticket();
    this.size = message.size();
    this.deadlines = deadlines;
  }

  /** Only until it is decided. */
  Claimed message() {
    return requireNonNull(message);
  }

  UUID id() {
    return id;
  }

  Grant grant() {
    return grant;
  }

  Ticket ticket() {
    return ticket;
  }

  int size() {
    return size;
  }

  int attempt() {
    return grant.hold().attempts();
  }

  long group() {
    return grant.hold().group();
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
    return grant.last() && attempt() > 1;
  }

  /**
   * What it counts for among the suspects that a worker holds. One on its last attempt has no
   * company.
   */
  long suspectWeight() {
    return !grant.suspect() ? 0 : grant.last() ? Demand.NO_MORE_SUSPECTS : 1;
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
    boolean first = !isDecided();
    message = null;
    cancel = () -> {};
    return first;
  }

  boolean isDecided() {
    return message == null;
  }
}
