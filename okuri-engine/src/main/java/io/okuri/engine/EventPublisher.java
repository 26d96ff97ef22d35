package io.okuri.engine;

import io.okuri.OkuriException;
import io.okuri.OkuriListener;
import io.okuri.QueueName;
import io.okuri.QueuedMessage;
import io.okuri.engine.port.DebugLog;
import io.okuri.engine.read.MessageView;
import io.okuri.engine.runtime.RedactedFailure;
import java.lang.System.Logger.Level;
import java.time.Duration;
import java.util.concurrent.Executor;
import java.util.concurrent.atomic.AtomicLong;
import java.util.function.Supplier;

/**
 * Takes the engine's events off the loop, to the log and to the application's listener. When they
 * cannot keep up, events are dropped and counted.
 */
final class EventPublisher implements OkuriListener, DebugLog {
  private static final System.Logger COMMITS = System.getLogger("io.okuri.commits");
  private static final System.Logger LOG = System.getLogger("io.okuri");
  private static final long CAPACITY_BYTES = 32 << 20;

  /**
   * Rare and important events have this much more room, so that common ones cannot crowd them out.
   */
  private static final long RESERVE_BYTES = 4 << 20;

  /** Roughly the memory of an event, and of one that has an exception with its frames. */
  private static final int EVENT_BYTES = 128;

  private static final int FAILURE_BYTES = 2048;

  private final Executor events;
  private final OkuriListener listener;
  private final AtomicLong waitingBytes = new AtomicLong();
  private final AtomicLong dropped = new AtomicLong();
  private volatile long nextWarning = System.nanoTime();

  EventPublisher(Executor events, OkuriListener listener) {
    this.events = events;
    this.listener = listener;
  }

  @Override
  public void onFault(QueueName queue, OkuriException fault) {
    publish(
        FAILURE_BYTES,
        RESERVE_BYTES,
        () -> {
          LOG.log(Level.WARNING, "queue {0}: {1}", queue, fault.getMessage());
          listener.onFault(queue, fault);
        });
  }

  @Override
  public void onHandlerFailure(QueueName queue, QueuedMessage message, Throwable failure) {
    publish(
        FAILURE_BYTES + ((MessageView) message).size(),
        0,
        () -> {
          if (LOG.isLoggable(Level.WARNING)) {
            String line =
                "queue %s: the handler of %s threw %s"
                    .formatted(queue, message, failure.getClass().getName());
            LOG.log(Level.WARNING, line, new RedactedFailure(failure));
          }
          listener.onHandlerFailure(queue, message, failure);
        });
  }

  @Override
  public void onLeaseLost(QueueName queue, int messages) {
    publish(EVENT_BYTES, RESERVE_BYTES, () -> listener.onLeaseLost(queue, messages));
  }

  @Override
  public void onDeadLetters(QueueName queue, int messages) {
    publish(
        EVENT_BYTES,
        RESERVE_BYTES,
        () -> {
          LOG.log(Level.WARNING, "queue {0}: dead letters moved: {1}", queue, messages);
          listener.onDeadLetters(queue, messages);
        });
  }

  @Override
  public void onCommit(QueueName queue, boolean won) {
    publish(EVENT_BYTES, 0, () -> listener.onCommit(queue, won));
  }

  @Override
  public void onPeerForward(QueueName queue) {
    publish(EVENT_BYTES, 0, () -> listener.onPeerForward(queue));
  }

  @Override
  public void onPeerFallback(QueueName queue) {
    publish(EVENT_BYTES, 0, () -> listener.onPeerFallback(queue));
  }

  @Override
  public void onCoordinatorChange(String address, boolean thisNode) {
    publish(
        EVENT_BYTES,
        RESERVE_BYTES,
        () -> {
          LOG.log(
              Level.INFO,
              thisNode ? "this node coordinates, at {0}" : "this node uses the coordinator at {0}",
              address);
          listener.onCoordinatorChange(address, thisNode);
        });
  }

  @Override
  public void onPeerFault(OkuriException fault) {
    publish(
        FAILURE_BYTES,
        RESERVE_BYTES,
        () -> {
          LOG.log(Level.WARNING, "{0}", fault.getMessage());
          listener.onPeerFault(fault);
        });
  }

  @Override
  public void onRequest(Request kind, Duration took, boolean failed) {
    publish(EVENT_BYTES, 0, () -> listener.onRequest(kind, took, failed));
  }

  @Override
  public void debug(Supplier<String> line) {
    if (COMMITS.isLoggable(Level.DEBUG)) {
      String text = line.get();
      publish(EVENT_BYTES + text.length(), 0, () -> COMMITS.log(Level.DEBUG, text));
    }
  }

  private void publish(long bytes, long reserve, Runnable event) {
    if (waitingBytes.addAndGet(bytes) > CAPACITY_BYTES + reserve) {
      waitingBytes.addAndGet(-bytes);
      dropped.incrementAndGet();
      return;
    }
    events.execute(
        () -> {
          waitingBytes.addAndGet(-bytes);
          logDropped();
          event.run();
        });
  }

  /** At most once a minute, since a listener that is too slow stays so. */
  private void logDropped() {
    if (dropped.get() > 0 && System.nanoTime() - nextWarning >= 0) {
      nextWarning = System.nanoTime() + Duration.ofMinutes(1).toNanos();
      LOG.log(
          Level.WARNING,
          "the listener or the log is too slow. Events dropped: {0}",
          dropped.getAndSet(0));
    }
  }
}
