package io.okuri.engine;

import io.okuri.Message;
import io.okuri.OkuriException;
import io.okuri.OkuriOptions;
import io.okuri.OverloadedException;
import java.util.Map;
import java.util.concurrent.Semaphore;
import java.util.concurrent.TimeUnit;

/** Bounds the memory of the sends that are not durable yet, by making their callers wait. */
final class SendMemoryLimiter {
  /** Roughly what the futures and bookkeeping of one send take. */
  private static final int OVERHEAD = 256;

  private final OkuriOptions options;
  private final int capacity;
  private final Semaphore bytes;

  SendMemoryLimiter(OkuriOptions options) {
    this.options = options;
    this.capacity = Math.toIntExact(options.sendBufferBytes());
    this.bytes = new Semaphore(capacity, /* fair= */ true);
  }

  /** What a message takes of the buffer: never more than all of it. */
  int costOf(Message message) {
    int cost = OVERHEAD + message.bodyBuffer().remaining();
    for (Map.Entry<String, String> attribute : message.attributes().entrySet()) {
      cost += 2 * (attribute.getKey().length() + attribute.getValue().length());
    }
    return Math.min(cost, capacity);
  }

  int capacity() {
    return capacity;
  }

  /**
   * Takes room, which {@link #release} gives back.
   *
   * @param onFull run before waiting, since lingering gains nothing once no more can come
   */
  void acquire(int cost, Runnable onFull) {
    if (!bytes.hasQueuedThreads() && bytes.tryAcquire(cost)) {
      return;
    }
    onFull.run();
    try {
      if (!options.blockWhenFull()
          || !bytes.tryAcquire(cost, options.timeout().toNanos(), TimeUnit.NANOSECONDS)) {
        throw new OverloadedException("the send buffer is full: the store is slow or unreachable");
      }
    } catch (InterruptedException e) {
      Thread.currentThread().interrupt();
      throw new OkuriException("interrupted while waiting for room in the send buffer", e);
    }
  }

  void release(int cost) {
    bytes.release(cost);
  }
}
