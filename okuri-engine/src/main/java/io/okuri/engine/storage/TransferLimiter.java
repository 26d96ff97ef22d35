package io.okuri.engine.storage;

import static io.okuri.engine.value.Comparables.min;
import static java.util.concurrent.CompletableFuture.failedFuture;

import io.okuri.engine.lane.SizeLimits;
import io.okuri.engine.port.CoalescingTimer;
import io.okuri.engine.port.Futures;
import io.okuri.engine.port.MonotonicTime;
import io.okuri.engine.port.Ports;
import java.time.Duration;
import java.util.ArrayDeque;
import java.util.ArrayList;
import java.util.Deque;
import java.util.List;
import java.util.OptionalLong;
import java.util.concurrent.CompletableFuture;
import java.util.function.Function;
import java.util.function.ToLongFunction;
import org.jspecify.annotations.Nullable;

/**
 * Keeps a node's large transfers in one direction within what its link can carry in a few seconds.
 * Started all at once on a slow link, they would share it, and time out together.
 *
 * <p>Waiting behind transfers that finish is no fault, so each that does moves the deadlines of
 * those behind it.
 */
public final class TransferLimiter {
  /** A transfer should take this long, or a sixth of the timeout if that is less. */
  private static final Duration LONGEST_TARGET = Duration.ofSeconds(5);

  /**
   * Smaller batches would suit even slower links, and cost a new node more requests on all others.
   */
  private static final long LEAST_BATCH_BYTES = 2 << 20;

  private record Waiting(long bytes, MonotonicTime deadline, Runnable start) {}

  private record Running(long bytes, MonotonicTime began) {}

  private final Ports ports;
  private final SizeLimits limits;
  private final Duration target;
  private final Deque<Waiting> waiting = new ArrayDeque<>();
  private final CoalescingTimer admission;

  /** Oldest first. */
  private final List<Running> running = new ArrayList<>();

  /** How many bytes the link was last seen to carry in the target time. */
  private OptionalLong measured = OptionalLong.empty();

  private long delivered;
  private long deliveredAtLastStall;
  private MonotonicTime progressAt;
  private @Nullable RuntimeException lastFailure;

  public TransferLimiter(Ports ports, SizeLimits limits) {
    this.ports = ports;
    this.limits = limits;
    this.target = min(LONGEST_TARGET, ports.timeout().dividedBy(6));
    this.admission = new CoalescingTimer(ports.loop(), this::admit);
    this.progressAt = ports.loop().now();
  }

  /** How large a batch of sends may be, if it is to be uploaded in time. */
  public long batchBytes() {
    return Math.min(Math.max(window(), LEAST_BATCH_BYTES), limits.batchBytes());
  }

  /** How much one claim may have to read. */
  public long readBytes() {
    return Math.min(Math.max(least(), measured.orElse(Long.MAX_VALUE)), limits.readBytes());
  }

  /** A deadline, or the timeout after the last transfer that finished if that is later. */
  public MonotonicTime extend(MonotonicTime deadline) {
    return deadline.max(progressAt.plus(ports.timeout()));
  }

  /**
   * Starts a transfer when there is room for it, and tells it its deadline.
   *
   * @param carried how many of the bytes it moved, since a range may reach past its object's end
   */
  <T> CompletableFuture<T> run(
      long bytes,
      MonotonicTime deadline,
      Function<MonotonicTime, CompletableFuture<T>> transfer,
      ToLongFunction<T> carried) {
    if (bytes < limits.bulkBytes()) {
      return transfer.apply(deadline);
    }
    CompletableFuture<T> result = new CompletableFuture<>();
    waiting.add(
        new Waiting(
            bytes,
            deadline,
            () -> Futures.relay(start(bytes, extend(deadline), transfer, carried), result)));
    admission.runSoon();
    return result;
  }

  private void admit() {
    while (!waiting.isEmpty() && hasRoomFor(waiting.element().bytes())) {
      waiting.remove().start().run();
    }
    // One that is overdue fails as it starts, so it needs no room.
    for (Waiting next : List.copyOf(waiting)) {
      MonotonicTime deadline = extend(next.deadline());
      if (deadline.isBefore(ports.loop().now())) {
        waiting.remove(next);
        next.start().run();
      } else {
        admission.runBy(deadline.plus(Duration.ofMillis(1)));
      }
    }
  }

  /** The oldest transfer may have hung, so a few small ones always go beside it. */
  private boolean hasRoomFor(long bytes) {
    long total = bytes + running.stream().mapToLong(Running::bytes).sum();
    return running.isEmpty() || total <= window() || total - running.get(0).bytes() <= least();
  }

  private <T> CompletableFuture<T> start(
      long bytes,
      MonotonicTime deadline,
      Function<MonotonicTime, CompletableFuture<T>> transfer,
      ToLongFunction<T> carried) {
    MonotonicTime began = ports.loop().now();
    if (deadline.isBefore(began)) {
      return failedFuture(
          lastFailure != null ? lastFailure : ports.noAnswer("an earlier transfer"));
    }
    long deliveredBefore = delivered;
    Running self = new Running(bytes, began);
    running.add(self);
    // Whatever finishes meanwhile has been on the link since then at most.
    MonotonicTime busySince = running.get(0).began();
    return Futures.attempt(() -> transfer.apply(deadline))
        .whenComplete(
            (value, failure) -> {
              MonotonicTime now = ports.loop().now();
              boolean slow = now.since(began).compareTo(target) > 0;
              running.remove(self);
              admission.runSoon();
              if (failure == null) {
                long own = carried.applyAsLong(value);
                delivered += own;
                long seen =
                    Math.max(
                        inTarget(own, now.since(began)),
                        inTarget(delivered - deliveredBefore, now.since(busySince)));
                // A quick transfer may have been too small to fill the link, so it lowers nothing.
                measured = OptionalLong.of(slow ? seen : Math.max(seen, measured.orElse(0)));
                progressAt = now;
                lastFailure = null;
              } else if (slow && delivered == deliveredBefore) {
                stalled(Futures.unwrap(failure));
              }
            });
  }

  private long inTarget(long bytes, Duration took) {
    return (long) ((double) bytes * target.toNanos() / Math.max(1, took.toNanos()));
  }

  private void stalled(RuntimeException failure) {
    measured = OptionalLong.of(0);
    deliveredAtLastStall = delivered;
    lastFailure = Futures.isRetryable(failure) ? failure : null;
  }

  /** It starts small and grows with what has got through, since a first burst proves little. */
  private long window() {
    long earned = least() + 2 * (delivered - deliveredAtLastStall);
    return Math.max(least(), Math.min(earned, measured.orElse(0)));
  }

  private long least() {
    return limits.batchBytes() / 4;
  }
}
