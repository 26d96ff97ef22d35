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
 * A body on its way to becoming an object.
 *
 * <p>Whenever the {@link StoreLock} is free, a live writer holds a lock on its draft. That is what
 * tells a dead writer's draft from a slow one's: not its age, and not a process id, which means
 * nothing in another container.
 */
final class Draft implements AutoCloseable {
  private static final String THIS_PROCESS = nameOf(ProcessHandle.current());
  private static final Pattern NAME = Pattern.compile("\\d+-\\d+-\\p{XDigit}+");

  private final Path path;
  private final FileChannel channel;
  private boolean publishing;

  private Draft(Path path) throws IOException {
    this.path = path;
    this.channel = FileChannel.open(path, CREATE_NEW, WRITE);
  }

  /** Starts an empty draft, and clears away those of dead writers. Needs the store's lock. */
  static Draft begin(Path drafts) throws IOException {
    for (String name : Layout.namesIn(drafts)) {
      // Merely opening and closing one of this process's own drafts would drop its lock.
      if (NAME.matcher(name).matches() && !name.startsWith(THIS_PROCESS)) {
        deleteIfAbandoned(drafts.resolve(name));
      }
    }
    String name = THIS_PROCESS + Long.toHexString(ThreadLocalRandom.current().nextLong());
    Draft draft = new Draft(drafts.resolve(name));
    try {
      if (draft.channel.tryLock() == null) {
        throw new IOException("another process has locked " + draft.path);
      }
      return draft;
    } catch (IOException e) {
      draft.close();
      throw e;
    }
  }

  /** Writes and syncs the body. This is the slow step, and needs no lock. */
  void fill(byte[] body) throws IOException {
    Disk.write(channel, body);
    channel.force(true);
  }

  /** Stamps the draft and renames it to {@code target}. Needs the store's lock. */
  ObjectFile publish(Path target, Stamps stamps, Instant now) throws IOException {
    long size = channel.size();
    channel.close(); // Some file systems touch the modification time on close.
    long stamp = stamps.issue(this::setStamp, now);
    Disk.createParents(target);
    publishing = true;
    Files.move(path, target, ATOMIC_MOVE, REPLACE_EXISTING);
    return new ObjectFile(target, stamp, size);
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

  private long setStamp(long nanos) throws IOException {
    Files.setLastModifiedTime(path, FileTime.from(nanos, NANOSECONDS));
    return Files.getLastModifiedTime(path).to(NANOSECONDS);
  }

  private static void deleteIfAbandoned(Path draft) {
    try (FileChannel probe = FileChannel.open(draft, READ)) {
      if (probe.tryLock(0, Long.MAX_VALUE, /* shared= */ true) != null) {
        Files.deleteIfExists(draft);
      }
    } catch (IOException e) {
      logLeftBehind(draft, e);
    }
  }

  /** Litter is no reason to fail a write, and a later one tries again. */
  private static void logLeftBehind(Path draft, IOException cause) {
    System.getLogger(Draft.class.getName()).log(DEBUG, () -> "cannot remove " + draft, cause);
  }

  /** The start time matters because a restarted container gets the same process id. */
  private static String nameOf(ProcessHandle process) {
    return process.pid()
        + "-"
        + process.info().startInstant().orElse(Instant.EPOCH).toEpochMilli()
        + "-";
  }
}
