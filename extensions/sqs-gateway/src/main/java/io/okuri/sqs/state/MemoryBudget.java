package io.okuri.sqs.state;

import io.okuri.sqs.protocol.SqsError;
import io.okuri.sqs.protocol.SqsErrorException;
import io.okuri.sqs.protocol.SqsLimits;
import java.util.concurrent.atomic.AtomicLong;

/** Bounds the memory that requests hold, from their first byte until their reply is written. */
public final class MemoryBudget {
  /** Roughly what a connection and a request take with no body. */
  public static final int OVERHEAD = 16 << 10;

  /** A message is held as it came, as text and as bytes. */
  private static final int COPIES = 3;

  /** How much of a body may arrive whatever other unfinished bodies hold. */
  private static final int SMALL_BODY = 64 << 10;

  private final long limit;
  private final AtomicLong used = new AtomicLong();

  /** Bytes of bodies that have not ended, past the small start of each. */
  private final AtomicLong unfinished = new AtomicLong();

  /** Half of the budget, but no less than the largest body needs. */
  private final long maxUnfinished;

  /** The memory that one request holds. */
  public final class Reservation implements AutoCloseable {
    private long held;
    private long arriving;
    private boolean closed;

    public boolean enter() {
      return take(OVERHEAD);
    }

    /** Receives may wait long, so they leave room for the sends and deletes that end the wait. */
    public synchronized boolean mayWait() {
      return used.get() - held < limit - limit / 4;
    }

    public boolean grow(long payloadBytes) {
      return take(payloadBytes * COPIES);
    }

    /**
     * Grows by more of a body. Its signature cannot be checked until it ends, so large ones share a
     * lower ceiling, and a few that stall leave room for other requests.
     */
    public synchronized boolean arrive(int bytes) {
      long before = largePart();
      arriving += bytes;
      long added = largePart() - before;
      return (added == 0 || unfinished.addAndGet(added) <= maxUnfinished) && grow(bytes);
    }

    public synchronized void endBody() {
      unfinished.addAndGet(-largePart());
      arriving = 0;
    }

    /** Gives back all that it holds, and takes no more. */
    @Override
    public synchronized void close() {
      closed = true;
      endBody();
      used.addAndGet(-held);
      held = 0;
    }

    private long largePart() {
      return Math.max(0, arriving - SMALL_BODY);
    }

    /** The last reservation may exceed the limit. Otherwise a large message might never fit. */
    private synchronized boolean take(long bytes) {
      if (closed || used.getAndUpdate(now -> now < limit ? now + bytes : now) >= limit) {
        return false;
      }
      held += bytes;
      return true;
    }
  }

  public MemoryBudget(long limit) {
    this.limit = limit;
    this.maxUnfinished = Math.max(limit / 2 / COPIES, SqsLimits.REQUEST_BYTES);
  }

  public Reservation newReservation() {
    return new Reservation();
  }

  public long used() {
    return used.get();
  }

  public static SqsErrorException exhausted() {
    return SqsError.THROTTLED.because("The gateway has no room for the request now. Try again.");
  }
}
