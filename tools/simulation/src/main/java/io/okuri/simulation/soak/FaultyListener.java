package io.okuri.simulation.soak;

import io.okuri.OkuriListener;
import io.okuri.QueueName;
import io.okuri.QueuedMessage;
import io.okuri.simulation.soak.EventCounts.Event;
import java.time.Duration;
import java.util.concurrent.locks.LockSupport;

/** A listener that throws, and that falls far behind the events while it is set to be slow. */
final class FaultyListener implements OkuriListener {
  private static final Duration DELAY = Duration.ofMillis(50);

  private final EventCounts counts;
  private volatile boolean slow;

  FaultyListener(EventCounts counts) {
    this.counts = counts;
  }

  void setSlow(boolean slow) {
    this.slow = slow;
  }

  @Override
  public void onCommit(QueueName queue, boolean won) {
    if (slow) {
      counts.add(Event.SLOW_LISTENER);
      LockSupport.parkNanos(DELAY.toNanos());
    }
  }

  @Override
  public void onHandlerFailure(QueueName queue, QueuedMessage message, Throwable failure) {
    counts.add(Event.LISTENER_THREW);
    // For some failures, this overflows the stack instead.
    throw new IllegalStateException(failure.getMessage());
  }
}
