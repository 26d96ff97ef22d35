package io.okuri.local;

import static java.nio.file.StandardOpenOption.CREATE;
import static java.nio.file.StandardOpenOption.READ;
import static java.nio.file.StandardOpenOption.WRITE;

import io.okuri.Durations;
import java.io.IOException;
import java.io.InterruptedIOException;
import java.nio.channels.FileChannel;
import java.nio.file.Files;
import java.nio.file.Path;
import java.nio.file.attribute.BasicFileAttributes;
import java.time.Duration;

/**
 * Lets one thread on the host at a time change the names in a store. It is held for a few system
 * calls, never while a body is written or synced, and the kernel frees it when its holder dies.
 *
 * <p>A POSIX lock belongs to the process, which loses it on closing <em>any</em> descriptor of the
 * file. So a thread opens the lock file only inside a monitor that the whole JVM agrees on.
 */
final class StoreLock {
  /** What to do under the lock. */
  @FunctionalInterface
  interface Section<T> {
    T run(VersionTimestamps timestamps) throws IOException;
  }

  private final Path root;
  private final Path file;
  private final Duration patience;

  StoreLock(Path root, Duration patience) {
    this.root = root;
    this.file = root.resolve(".lock");
    this.patience = patience;
  }

  /** Runs {@code section} under the lock. The store's directory must exist. */
  <T> T holding(Section<T> section) throws IOException {
    Object monitor = monitor();
    long start = System.nanoTime();
    while (true) {
      synchronized (monitor) {
        try (FileChannel channel = FileChannel.open(file, CREATE, READ, WRITE)) {
          // Polling, because a blocking lock has no timeout and its holder may be suspended.
          if (channel.tryLock() != null) {
            return section.run(new VersionTimestamps(channel));
          }
        }
      }
      if (System.nanoTime() - start > patience.toNanos()) {
        throw new IOException(
            "another process has held %s for %s; resume or end it"
                .formatted(file, Durations.format(patience)));
      }
      pause();
    }
  }

  /**
   * An interned string is one object in every class loader, which a static field is not. It is made
   * from the directory's identity, so that every link and mount that leads there shares it.
   */
  private Object monitor() throws IOException {
    Object inode = Files.readAttributes(root, BasicFileAttributes.class).fileKey();
    return ("okuri store lock " + (inode != null ? inode : root.toRealPath())).intern();
  }

  private static void pause() throws InterruptedIOException {
    try {
      Thread.sleep(1);
    } catch (InterruptedException e) {
      Thread.currentThread().interrupt();
      throw new InterruptedIOException();
    }
  }
}
