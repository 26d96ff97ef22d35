package io.okuri.local;

import static java.lang.System.Logger.Level.DEBUG;
import static java.nio.file.StandardCopyOption.ATOMIC_MOVE;
import static java.nio.file.StandardCopyOption.REPLACE_EXISTING;
import static java.nio.file.StandardOpenOption.CREATE_NEW;
import static java.nio.file.StandardOpenOption.READ;
import static java.nio.file.StandardOpenOption.WRITE;
import static java.util.concurrent.TimeUnit.NANOSECONDS;

import java.io.IOException;
import java.nio.channels.FileChannel;
import java.nio.file.Files;
import java.nio.file.Path;
import java.nio.file.attribute.FileTime;
import java.time.Instant;
import java.util.concurrent.ThreadLocalRandom;
import java.util.regex.Pattern;

/**
 * A temporary file in {@code .drafts} (a draft) that holds a body until a rename makes it an
 * object.
 *
 * <p>Whenever the {@link StoreLock} is free, a live writer holds a lock on its draft. That is what
 * tells a dead writer's draft from a slow one's: not its age, and not a process id, which means
 * nothing in another container.
 */
final class StagedFile implements AutoCloseable {
  private static final String THIS_PROCESS = nameOf(ProcessHandle.current());
  private static final Pattern NAME = Pattern.compile("\\d+-\\d+-\\p{XDigit}+");

  private final Path path;
  private final FileChannel channel;
  private boolean publishing;

  private StagedFile(Path path) throws IOException {
    this.path = path;
    this.channel = FileChannel.open(path, CREATE_NEW, WRITE);
  }

  /** Starts an empty draft, and clears away those of dead writers. Needs the store's lock. */
  static StagedFile begin(Path stagingDirectory) throws IOException {
    for (String name : KeyPaths.namesIn(stagingDirectory)) {
      // Merely opening and closing one of this process's own drafts would drop its lock.
      if (NAME.matcher(name).matches() && !name.startsWith(THIS_PROCESS)) {
        deleteIfAbandoned(stagingDirectory.resolve(name));
      }
    }
    String name = THIS_PROCESS + Long.toHexString(ThreadLocalRandom.current().nextLong());
    StagedFile staged = new StagedFile(stagingDirectory.resolve(name));
    try {
      if (staged.channel.tryLock() == null) {
        throw new IOException("another process has locked " + staged.path);
      }
      return staged;
    } catch (IOException e) {
      staged.close();
      throw e;
    }
  }

  /** Writes and syncs the body. This is the slow step, and needs no lock. */
  void fill(byte[] body) throws IOException {
    FileOperations.write(channel, body);
    channel.force(true);
  }

  /**
   * Sets the draft's version timestamp and renames it to {@code target}. Needs the store's lock.
   */
  ObjectFile publish(Path target, VersionTimestamps timestamps, Instant now) throws IOException {
    long size = channel.size();
    channel.close(); // Some file systems touch the modification time on close.
    long timestamp = timestamps.issue(this::setTimestamp, now);
    FileOperations.createParents(target);
    publishing = true;
    Files.move(path, target, ATOMIC_MOVE, REPLACE_EXISTING);
    return new ObjectFile(target, timestamp, size);
  }

  /** After a failure, whether readers may see this body all the same. */
  boolean mayBePublished() {
    return publishing && !Files.exists(path);
  }

  /** Discards the draft unless it was published. */
  @Override
  public void close() {
    try {
      channel.close();
      Files.deleteIfExists(path);
    } catch (IOException e) {
      logLeftBehind(path, e);
    }
  }

  private long setTimestamp(long nanos) throws IOException {
    Files.setLastModifiedTime(path, FileTime.from(nanos, NANOSECONDS));
    return Files.getLastModifiedTime(path).to(NANOSECONDS);
  }

  private static void deleteIfAbandoned(Path staged) {
    try (FileChannel probe = FileChannel.open(staged, READ)) {
      if (probe.tryLock(0, Long.MAX_VALUE, /* shared= */ true) != null) {
        Files.deleteIfExists(staged);
      }
    } catch (IOException e) {
      logLeftBehind(staged, e);
    }
  }

  /** A leftover file does not fail the write. A later write tries to delete it again. */
  private static void logLeftBehind(Path staged, IOException cause) {
    System.getLogger(StagedFile.class.getName()).log(DEBUG, () -> "cannot remove " + staged, cause);
  }

  /** The start time matters because a restarted container gets the same process id. */
  private static String nameOf(ProcessHandle process) {
    return process.pid()
        + "-"
        + process.info().startInstant().orElse(Instant.EPOCH).toEpochMilli()
        + "-";
  }
}
