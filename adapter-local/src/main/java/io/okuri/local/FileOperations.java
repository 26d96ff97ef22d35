package io.okuri.local;

import static java.nio.file.LinkOption.NOFOLLOW_LINKS;
import static java.nio.file.StandardOpenOption.READ;

import java.io.EOFException;
import java.io.IOException;
import java.nio.ByteBuffer;
import java.nio.channels.FileChannel;
import java.nio.file.DirectoryNotEmptyException;
import java.nio.file.FileSystemException;
import java.nio.file.Files;
import java.nio.file.NoSuchFileException;
import java.nio.file.Path;
import org.jspecify.annotations.Nullable;

/** The file operations that {@link Files} lacks. */
final class FileOperations {
  /** The JDK copies each transfer through a direct buffer of its size, which the thread keeps. */
  private static final int CHUNK_BYTES = 256 << 10;

  private static final int MAX_ARRAY_BYTES = Integer.MAX_VALUE - 8;

  private FileOperations() {}

  /** Reads up to {@code length} bytes from {@code offset}. */
  static byte[] read(FileChannel file, long offset, long length) throws IOException {
    long available = Math.max(0, Math.min(length, file.size() - offset));
    if (available > MAX_ARRAY_BYTES) {
      throw new FileSystemException(null, null, "File too large");
    }
    byte[] bytes = new byte[(int) available];
    for (int done = 0; done < bytes.length; ) {
      int count = file.read(chunk(bytes, done), offset + done);
      if (count < 0) {
        throw new EOFException("another program truncated the file");
      }
      done += count;
    }
    return bytes;
  }

  static void write(FileChannel file, byte[] bytes) throws IOException {
    for (int done = 0; done < bytes.length; ) {
      done += file.write(chunk(bytes, done));
    }
  }

  static void createParents(Path path) throws IOException {
    Path parent = path.getParent();
    if (parent != null && !Files.isDirectory(parent)) {
      Files.createDirectories(parent);
    }
  }

  /** Removes the directories that deleting {@code path} has emptied, short of {@code root}. */
  static void pruneParents(Path path, Path root) throws IOException {
    for (Path dir = path.getParent(); dir != null && !dir.equals(root); dir = dir.getParent()) {
      if (!Files.isDirectory(dir, NOFOLLOW_LINKS)) {
        return;
      }
      try {
        Files.delete(dir);
      } catch (DirectoryNotEmptyException inUse) {
        return;
      }
    }
  }

  /**
   * Syncs {@code directory} and each one above it up to {@code root}. It is not enough to sync the
   * ones that this writer made: whoever made the others may have died before syncing them.
   */
  static void syncUpTo(Path root, @Nullable Path directory) throws IOException {
    for (Path dir = directory; dir != null && dir.startsWith(root); dir = dir.getParent()) {
      syncDirectory(dir);
    }
  }

  /** Syncs the directories above {@code root} that this user could have added an entry to. */
  static void syncAncestors(Path root) throws IOException {
    Path dir = root.toRealPath().getParent();
    while (dir != null && Files.isWritable(dir) && Files.isReadable(dir)) {
      syncDirectory(dir);
      dir = dir.getParent();
    }
  }

  private static void syncDirectory(Path directory) throws IOException {
    if (!directory.getFileSystem().supportedFileAttributeViews().contains("posix")) {
      return; // Java cannot open a directory on Windows.
    }
    try (FileChannel channel = FileChannel.open(directory, READ)) {
      channel.force(true);
    } catch (NoSuchFileException pruned) {
      // Everything in it has since been deleted, so there is nothing to keep.
    }
  }

  private static ByteBuffer chunk(byte[] bytes, int offset) {
    return ByteBuffer.wrap(bytes, offset, Math.min(CHUNK_BYTES, bytes.length - offset));
  }
}
