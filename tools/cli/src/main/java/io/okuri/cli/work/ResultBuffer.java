package io.okuri.cli.work;

import io.okuri.Message;
import java.util.Arrays;
import org.jspecify.annotations.Nullable;

/** Collects a command's standard output as its job's result, and holds no more than the limit. */
final class ResultBuffer implements OutputCopier.Sink {
  private static final int MAX_BYTES = Message.MAX_BODY_BYTES;

  private byte[] collected = {};
  private int size;
  private boolean tooLarge;
  private @Nullable OutOfMemoryError outOfMemory;

  @Override
  public synchronized boolean write(byte[] bytes, int count) {
    tooLarge |= count > MAX_BYTES - size;
    if (isIncomplete()) {
      return false;
    }
    if (size + count > collected.length) {
      try {
        collected = Arrays.copyOf(collected, Math.min(MAX_BYTES, 2 * (size + count)));
      } catch (OutOfMemoryError e) {
        outOfMemory = e; // Thrown here, it would end the copying thread and leave the job waiting.
        return false;
      }
    }
    System.arraycopy(bytes, 0, collected, size, count);
    size += count;
    return true;
  }

  /** Whether some output has not been kept, so that the command need not go on. */
  synchronized boolean isIncomplete() {
    return tooLarge || outOfMemory != null;
  }

  /** Whether the output has passed the limit. */
  synchronized boolean isTooLarge() {
    return tooLarge;
  }

  /** Has the job's own thread meet a lack of memory that the copying thread met. */
  synchronized void throwIfOutOfMemory() {
    if (outOfMemory != null) {
      throw outOfMemory;
    }
  }

  synchronized byte[] toBytes() {
    return Arrays.copyOf(collected, size);
  }
}
