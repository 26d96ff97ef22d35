package io.okuri.engine.worker;

import static java.util.Objects.requireNonNull;

import io.okuri.engine.hold.DecodedReceipt;
import io.okuri.engine.hold.Progress;
import io.okuri.engine.lane.Ordering;
import io.okuri.engine.port.MonotonicTime;
import io.okuri.engine.receive.ClaimedMessage;
import io.okuri.engine.transition.ClaimGrant;
import io.okuri.engine.transition.ClaimRequest;
import io.okuri.engine.value.Bytes;
import java.util.Optional;
import java.util.UUID;
import org.jspecify.annotations.Nullable;

/** A message, from its arrival at a worker until its settlement is committed. */
final class WorkerTask {
  private final UUID id;
  private final ClaimGrant grant;
  private final DecodedReceipt receipt;
  private final int size;
  private final long group;
  private final ClaimDeadlines deadlines;

  /** Let go of once the task is decided, since its settlement may wait out an outage. */
  private @Nullable ClaimedMessage message;

  private HandlerRunner.@Nullable Run run;
  private int indexInRun;
  private boolean cancelledByUser;
  private Optional<Bytes> result = Optional.empty();

  WorkerTask(ClaimedMessage message, Ordering ordering, ClaimDeadlines deadlines) {
    this.group = ordering.keyOf(message.grant().hold().group());
    this.message = message;
    this.id = message.id();
    this.grant = message.grant();
    this.receipt = message.decodedReceipt();
    this.size = message.size();
    this.deadlines = deadlines;
  }

  /** Only until it is decided. */
  ClaimedMessage message() {
    return requireNonNull(message);
  }

  UUID id() {
    return id;
  }

  ClaimGrant grant() {
    return grant;
  }

  DecodedReceipt decodedReceipt() {
    return receipt;
  }

  int size() {
    return size;
  }

  int attempt() {
    return grant.hold().attempts();
  }

  /** The group whose order it is part of, as {@link Ordering#keyOf} gives it. */
  long group() {
    return group;
  }

  ClaimDeadlines deadlines() {
    return deadlines;
  }

  MonotonicTime renewBy() {
    return deadlines.renewBy();
  }

  MonotonicTime startBy() {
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
    return !grant.suspect() ? 0 : grant.last() ? ClaimRequest.NO_MORE_SUSPECTS : 1;
  }

  void startIn(HandlerRunner.Run call, int index) {
    run = call;
    indexInRun = index;
  }

  /** Tells its handler, if it has one, to stop. */
  void cancel() {
    if (run != null) {
      run.cancel(indexInRun);
    }
  }

  /** Hears that its claim has been marked. Unlike after a loss, its handler still decides it. */
  void cancelForUser() {
    cancelledByUser = true;
    cancel();
  }

  boolean isCancelledByUser() {
    return cancelledByUser;
  }

  Optional<Progress> progress() {
    return run == null ? Optional.empty() : run.progress(indexInRun);
  }

  /** Keeps its handler's result until it is settled. */
  void takeResult() {
    result = run == null ? Optional.empty() : run.result(indexInRun);
  }

  Optional<Bytes> result() {
    return result;
  }

  int resultBytes() {
    return result.map(Bytes::length).orElse(0);
  }

  /** Says true once: to whoever is first to decide what becomes of it. */
  boolean decide() {
    boolean first = !isDecided();
    message = null;
    run = null;
    return first;
  }

  boolean isDecided() {
    return message == null;
  }
}
