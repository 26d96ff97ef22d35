package io.okuri.local;

import java.io.IOException;
import java.nio.ByteBuffer;
import java.nio.channels.FileChannel;
import java.nio.file.FileSystemException;
import java.time.Instant;
import java.time.temporal.ChronoUnit;

/**
 * Hands out modification times that can serve as versions.
 *
 * <p>The lock file holds the greatest timestamp of any file that was replaced or deleted, and each
 * new file gets a later one. So no key has the same timestamp twice, whatever the clock does, and
 * no body needs hashing. That number is not synced: a crash of the host that loses it also ends
 * every process that held a version.
 */
final class VersionTimestamps {
  /** Wider than the coarsest tick in use, which is the two seconds of FAT. */
  private static final long MAX_STEP_NANOS = 10_000_000_000L;

  /** A file whose modification time can be set. */
  @FunctionalInterface
  interface Target {
    /** Sets the time, and returns what the file system rounded it to. */
    long setTimestamp(long nanos) throws IOException;
  }

  private final FileChannel lockFile;

  /** Valid while the caller holds the lock on {@code lockFile}. */
  VersionTimestamps(FileChannel lockFile) {
    this.lockFile = lockFile;
  }

  /** Bars the timestamp of a file that is about to be replaced or deleted from being used again. */
  void retire(long timestamp) throws IOException {
    if (timestamp > retired()) {
      lockFile.write(ByteBuffer.allocate(Long.BYTES).putLong(0, timestamp), 0);
    }
  }

  /**
   * Sets a file's time to {@code now}, or as little later as it takes to pass all retired
   * timestamps.
   */
  long issue(Target file, Instant now) throws IOException {
    long retired = retired();
    long wanted = Math.max(retired, ChronoUnit.NANOS.between(Instant.EPOCH, now));
    for (long step = 1; step <= MAX_STEP_NANOS; step *= 10) {
      long timestamp = file.setTimestamp(wanted + step);
      if (timestamp > retired) {
        return timestamp;
      }
    }
    throw new FileSystemException(
        null, null, "cannot set a modification time after " + Instant.EPOCH.plusNanos(retired));
  }

  private long retired() throws IOException {
    ByteBuffer mark = ByteBuffer.allocate(Long.BYTES);
    return lockFile.read(mark, 0) == Long.BYTES ? mark.getLong(0) : 0;
  }
}
