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
 * <p>The lock file holds the greatest stamp of any file that was replaced or deleted, and each new
 * file is stamped above it. So no key has the same stamp twice, whatever the clock does, and no
 * body needs hashing. The mark is not synced: a crash of the host that loses it also ends every
 * process that held a version.
 */
final class Stamps {
  /** Wider than the coarsest tick in use, which is the two seconds of FAT. */
  private static final long MAX_STEP_NANOS = 10_000_000_000L;

  /** A file whose modification time can be set. */
  @FunctionalInterface
  interface Target {
    /** Sets the time, and returns what the file system rounded it to. */
    long setStamp(long nanos) throws IOException;
  }

  private final FileChannel lockFile;

  /** Valid while the caller holds the lock on {@code lockFile}. */
  Stamps(FileChannel lockFile) {
    this.lockFile = lockFile;
  }

  /** Bars the stamp of a file that is about to be replaced or deleted from being used again. */
  void retire(long stamp) throws IOException {
    if (stamp > retired()) {
      lockFile.write(ByteBuffer.allocate(Long.BYTES).putLong(0, stamp), 0);
    }
  }

  /** Stamps a file with {@code now}, or as little later as it takes to pass all retired stamps. */
  long issue(Target file, Instant now) throws IOException {
    long retired = retired();
    long wanted = Math.max(retired, ChronoUnit.NANOS.between(Instant.EPOCH, now));
    for (long step = 1; step <= MAX_STEP_NANOS; step *= 10) {
      long stamp = file.setStamp(wanted + step);
      if (stamp > retired) {
        return stamp;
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
