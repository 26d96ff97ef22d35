package io.okuri.sqs;

import java.util.concurrent.atomic.AtomicLong;

/** Bounds the memory that requests hold, from their first byte until their reply is written. */
final class Budget {
  /** Roughly what a connection and a request take with no body. */
  static final int OVERHEAD = 16 << 10;

  /** A message is held as JSON, as text and as bytes. */
  private static final int COPIES = 3;

  private final long limit;
  private final AtomicLong used = new AtomicLong();

  /** One request's part. */
  final class Share implements AutoCloseable {
    private long held;
    private boolean closed;

    /** Receives may wait long, so they leave room for the sends and deletes that end the wait. */
    boolean enter(boolean receive) {
      return take(OVERHEAD, receive ? limit - limit / 4 : limit);
    }

    boolean grow(long payloadBytes) {
      return take(payloadBytes * COPIES, limit);
    }

    /** Gives back all that it holds, and takes no more. */
    @Override
    public synchronized void close() {
      closed = true;
      used.addAndGet(-held);
      held = 0;
    }

    /** The last taker may pass the ceiling, so that no message is too large ever to be received. */
    private synchronized boolean take(long bytes, long ceiling) {
      if (closed || used.getAndUpdate(now -> now < ceiling ? now + bytes : now) >= ceiling) {
        return false;
      }
      held += bytes;
      return true;
    }
  }

  Budget(long limit) {
    this.limit = limit;
  }

  Share share() {
    return new Share();
  }

  long used() {
    return used.get();
  }

  static Refusal exhausted() {
    return SqsError.THROTTLED.because("The gateway has no room for the request now. Try again.");
  }
}
