package io.okuri.benchmarks.load;

import java.nio.ByteBuffer;
import java.time.Duration;
import java.util.BitSet;
import java.util.concurrent.ThreadLocalRandom;
import java.util.concurrent.TimeUnit;
import java.util.concurrent.atomic.AtomicInteger;
import java.util.zip.CRC32C;
import org.jspecify.annotations.Nullable;

/**
 * Makes message bodies, and accounts for each one. A body is a checksum, a serial number, the
 * moment at which it was due to be sent, and random bytes. Thread-safe.
 */
public final class Ledger {
  /** The size of a body with no random bytes. */
  public static final int MIN_BYTES = 16;

  private static final int SERIAL_AT = 4;
  private static final int DUE_AT = 8;

  private final int bodyBytes;
  private final AtomicInteger issued = new AtomicInteger();
  private final BitSet seen = new BitSet();
  private int arrived;
  private int repeats;
  private @Nullable Throwable failure;

  /** For bodies of one size, which is at least {@link #MIN_BYTES}. */
  public Ledger(int bodyBytes) {
    this.bodyBytes = bodyBytes;
  }

  /** A new body, which must now arrive. {@code due} is a {@link System#nanoTime}. */
  public byte[] issue(long due) {
    ByteBuffer body = ByteBuffer.allocate(bodyBytes);
    body.position(SERIAL_AT).putInt(issued.getAndIncrement()).putLong(due);
    ThreadLocalRandom random = ThreadLocalRandom.current();
    while (body.remaining() >= Long.BYTES) {
      body.putLong(random.nextLong());
    }
    return body.putInt(0, checksum(body.array())).array();
  }

  static long dueOf(byte[] body) {
    return ByteBuffer.wrap(body).getLong(DUE_AT);
  }

  /** Ticks a body off, and says whether it is whole and new. */
  public boolean arrive(byte[] body) {
    ByteBuffer fields = ByteBuffer.wrap(body);
    if (body.length != bodyBytes || fields.getInt(0) != checksum(body)) {
      fail(new IllegalStateException("a message arrived with a body that was never sent"));
      return false;
    }
    return tickOff(fields.getInt(SERIAL_AT));
  }

  private synchronized boolean tickOff(int serial) {
    if (seen.get(serial)) {
      repeats++;
      return false;
    }
    seen.set(serial);
    if (++arrived == issued.get()) {
      notifyAll();
    }
    return true;
  }

  /** How many different messages have arrived. */
  public synchronized int arrived() {
    return arrived;
  }

  synchronized int repeats() {
    return repeats;
  }

  /** Spoils the run. The first cause is the one that is reported. */
  public synchronized void fail(Throwable cause) {
    if (failure == null) {
      failure = cause;
    }
    notifyAll();
  }

  /** Throws what spoiled the run, if anything has. */
  public synchronized void check() {
    if (failure instanceof RuntimeException unchecked) {
      throw unchecked;
    }
    if (failure != null) {
      throw new IllegalStateException(failure);
    }
  }

  /**
   * Waits until every body that was issued has arrived.
   *
   * @throws IllegalStateException if some are missing, and none has come for {@code patience}
   */
  public synchronized void awaitAll(Duration patience) throws InterruptedException {
    int before = arrived;
    long deadline = System.nanoTime() + patience.toNanos();
    while (failure == null && arrived < issued.get()) {
      long now = System.nanoTime();
      if (arrived > before) {
        before = arrived;
        deadline = now + patience.toNanos();
      } else if (now - deadline >= 0) {
        throw new IllegalStateException(
            "%d of %d messages never arrived".formatted(issued.get() - arrived, issued.get()));
      }
      TimeUnit.NANOSECONDS.timedWait(this, deadline - now);
    }
    check();
  }

  private static int checksum(byte[] body) {
    CRC32C crc = new CRC32C();
    crc.update(body, SERIAL_AT, body.length - SERIAL_AT);
    return (int) crc.getValue();
  }
}
