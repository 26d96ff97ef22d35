package io.okuri.local;

import static java.nio.file.LinkOption.NOFOLLOW_LINKS;
import static java.nio.file.StandardOpenOption.READ;

import io.okuri.StoreException;
import io.okuri.spi.ConditionalObjectStore;
import io.okuri.spi.KeyPage;
import io.okuri.spi.ReadResult;
import io.okuri.spi.StoreDescription;
import io.okuri.spi.StoreLimits;
import io.okuri.spi.StoredObject;
import io.okuri.spi.Version;
import io.okuri.spi.WriteResult;
import java.io.IOException;
import java.nio.channels.FileChannel;
import java.nio.file.Files;
import java.nio.file.NoSuchFileException;
import java.nio.file.Path;
import java.time.Duration;
import java.time.InstantSource;
import java.util.HashSet;
import java.util.List;
import java.util.Optional;
import java.util.Set;
import org.jspecify.annotations.Nullable;

/**
 * A store in a directory, which any number of threads and processes on one host may share. It is
 * not safe across hosts on a network file system.
 *
 * <p>An object is a file that holds exactly its bytes, at the path that its key spells, so a
 * bucket's prefix can be copied into a directory and opened there. The store adds only {@code
 * .lock} and {@code .drafts}, which a copy may leave out. Nothing else in a process that is writing
 * to the store should open those, since closing a file drops the process's lock on it.
 *
 * <p>A write syncs its body to a draft, renames that into place under the lock, and syncs the
 * directories. A writer may be killed at any point, and the next write removes its draft. If one is
 * suspended while it holds the lock, other writes fail after five seconds with a retryable error.
 * Reads take no lock and write nothing.
 *
 * <p>Every write gets a new version, made from the file's modification time, and replacing an
 * absent key is refused.
 */
public final class DirectoryStore implements ConditionalObjectStore {
  private static final Duration LOCK_PATIENCE = Duration.ofSeconds(5);
  private static final int MAX_READ_ATTEMPTS = 100;

  /** Large, because each page reads its directories from the start. */
  private static final int PAGE_SIZE = 10_000;

  private final Path root;
  private final Path stagingDirectory;
  private final StoreLock lock;
  private final InstantSource clock;

  DirectoryStore(Path root, InstantSource clock, Duration lockPatience) {
    this.root = root;
    this.stagingDirectory = root.resolve(".drafts");
    this.lock = new StoreLock(root, lockPatience);
    this.clock = clock;
  }

  /**
   * Opens the store in a directory. One that does not exist is an empty store, and the first write
   * creates it.
   *
   * @throws StoreException if something other than a directory is in the way
   */
  public static DirectoryStore open(Path directory) {
    Path root = directory.toAbsolutePath();
    for (Path path = root; path != null; path = path.getParent()) {
      if (Files.exists(path, NOFOLLOW_LINKS) && !Files.isDirectory(path)) {
        throw new StoreException(
            StoreException.Kind.NO_BUCKET,
            "cannot open a store in %s: %s is not a directory".formatted(root, path));
      }
    }
    return new DirectoryStore(root, InstantSource.system(), LOCK_PATIENCE);
  }

  @Override
  public Optional<StoredObject> read(String key) {
    return read(key, 0, Long.MAX_VALUE);
  }

  @Override
  public ReadResult readIfChanged(String key, Version known) {
    try {
      if (versionOf(key).equals(Optional.of(known))) {
        return new ReadResult.Unchanged();
      }
    } catch (IOException e) {
      throw FileErrors.translate("read " + key, root, e);
    }
    return read(key).map(ReadResult.class::cast).orElseGet(ReadResult.Absent::new);
  }

  @Override
  public Optional<byte[]> readRange(String key, long offset, int length) {
    ArgumentChecks.checkRange(offset, length);
    return read(key, offset, length).map(StoredObject::body);
  }

  @Override
  public WriteResult create(String key, byte[] body) {
    return write("create " + key, ArgumentChecks.checkKey(key), Optional.empty(), body);
  }

  @Override
  public WriteResult replace(String key, Version expected, byte[] body) {
    return write("replace " + key, ArgumentChecks.checkKey(key), Optional.of(expected), body);
  }

  @Override
  public void delete(List<String> keys) {
    keys.forEach(ArgumentChecks::checkKey);
    Set<Path> directories = new HashSet<>();
    for (String key : keys) {
      try {
        if (find(key).isPresent()) {
          lock.holding(timestamps -> unlink(key, timestamps))
              .map(Path::getParent)
              .ifPresent(directories::add);
        }
      } catch (IOException e) {
        throw FileErrors.translate("delete " + key, root, e);
      }
    }
    try {
      for (Path directory : directories) {
        FileOperations.syncUpTo(root, directory);
      }
    } catch (IOException e) {
      throw FileErrors.translate("sync deletions", root, e);
    }
  }

  @Override
  public KeyPage list(String prefix, @Nullable String pageToken) {
    try {
      return ListingPage.page(root, prefix, pageToken, PAGE_SIZE);
    } catch (IOException e) {
      throw FileErrors.translate("list '" + prefix + "'", root, e);
    }
  }

  @Override
  public StoreLimits limits() {
    return StoreLimits.none();
  }

  @Override
  public StoreDescription describe() {
    FileSystemInfo fileSystem = FileSystemInfo.holding(root);
    return new StoreDescription(
        "the directory " + root,
        Optional.of(clock.instant()),
        List.of(fileSystem.finding()),
        List.of("A directory is not safe to share between hosts."));
  }

  /** Does nothing: the store holds no file or thread between calls. */
  @Override
  public void close() {}

  @Override
  public String toString() {
    return "file:" + root;
  }

  /**
   * Java cannot ask an open file for its modification time. But timestamps never recur, so a file
   * that is found both before and after opening is the one that was opened.
   */
  private Optional<StoredObject> read(String key, long offset, long length) {
    try {
      for (int attempt = 0; attempt < MAX_READ_ATTEMPTS; attempt++) {
        Optional<ObjectFile> found = find(key);
        if (found.isEmpty()) {
          return Optional.empty();
        }
        ObjectFile file = found.get();
        try (FileChannel channel = FileChannel.open(file.path(), READ)) {
          if (find(key).equals(found)) {
            return Optional.of(
                new StoredObject(FileOperations.read(channel, offset, length), file.version()));
          }
        } catch (NoSuchFileException justDeleted) {
          return Optional.empty();
        }
      }
      throw new IOException("it is replaced faster than it can be opened");
    } catch (IOException e) {
      throw FileErrors.translate("read " + key, root, e);
    }
  }

  private WriteResult write(String operation, String key, Optional<Version> expected, byte[] body) {
    Optional<StagedFile> begun;
    try {
      prepareDirectory();
      // Checking early spares most losers of a race from writing and syncing a body.
      begun =
          lock.holding(
              timestamps ->
                  versionOf(key).equals(expected)
                      ? Optional.of(StagedFile.begin(stagingDirectory))
                      : Optional.empty());
    } catch (IOException e) {
      throw FileErrors.translate(operation, root, e);
    }
    if (begun.isEmpty()) {
      return new WriteResult.Refused();
    }
    StagedFile staged = begun.get();
    try {
      staged.fill(body);
      Optional<ObjectFile> written =
          lock.holding(timestamps -> swap(key, expected, staged, timestamps));
      if (written.isEmpty()) {
        return new WriteResult.Refused();
      }
      FileOperations.syncUpTo(root, written.get().path().getParent());
      return new WriteResult.Applied(written.get().version());
    } catch (IOException e) {
      StoreException failure = FileErrors.translate(operation, root, e);
      if (staged.mayBePublished()) {
        return new WriteResult.Unknown(failure);
      }
      throw failure;
    } finally {
      staged.close();
    }
  }

  /** The compare-and-swap itself. Returns the new file, or nothing if the condition fails. */
  private Optional<ObjectFile> swap(
      String key, Optional<Version> expected, StagedFile staged, VersionTimestamps timestamps)
      throws IOException {
    Path path = pathOf(key);
    Optional<ObjectFile> current = ObjectFile.at(path);
    if (!current.map(ObjectFile::version).equals(expected)) {
      return Optional.empty();
    }
    if (current.isPresent()) {
      timestamps.retire(current.get().timestamp());
    }
    return Optional.of(staged.publish(path, timestamps, clock.instant()));
  }

  /** Returns the path that was removed, if the key is still there. */
  private Optional<Path> unlink(String key, VersionTimestamps timestamps) throws IOException {
    Optional<ObjectFile> current = find(key);
    if (current.isPresent()) {
      ObjectFile file = current.get();
      timestamps.retire(file.timestamp());
      Files.delete(file.path());
      FileOperations.pruneParents(file.path(), root);
    }
    return current.map(ObjectFile::path);
  }

  /** Makes {@code .drafts} last, so that finding it proves that the root itself is durable. */
  private void prepareDirectory() throws IOException {
    if (!Files.isDirectory(stagingDirectory)) {
      FileOperations.createParents(stagingDirectory);
      FileOperations.syncAncestors(root);
      Files.createDirectories(stagingDirectory);
    }
  }

  private Optional<Version> versionOf(String key) throws IOException {
    return find(key).map(ObjectFile::version);
  }

  private Optional<ObjectFile> find(String key) throws IOException {
    return ObjectFile.at(pathOf(key));
  }

  private Path pathOf(String key) throws IOException {
    return KeyPaths.resolve(root, ArgumentChecks.split(ArgumentChecks.checkKey(key)));
  }
}
