package io.okuri.local;

import io.okuri.StoreException;
import io.okuri.StoreException.Kind;
import java.io.IOException;
import java.io.InterruptedIOException;
import java.nio.channels.ClosedByInterruptException;
import java.nio.file.AccessDeniedException;
import java.nio.file.FileAlreadyExistsException;
import java.nio.file.FileSystemException;
import java.nio.file.NoSuchFileException;
import java.nio.file.Path;
import java.util.Set;

/** The one place where the file system's errors become the SPI's. */
final class FileErrors {
  /** Java gives no errno. Where these words are translated, the cost is some needless retries. */
  private static final Set<String> PERMANENT =
      Set.of(
          "Read-only file system",
          "Operation not permitted",
          "Not a directory",
          "Is a directory",
          "File name too long",
          "File too large",
          "Invalid cross-device link");

  private FileErrors() {}

  static StoreException translate(String operation, Path root, IOException cause) {
    return new StoreException(
        kindOf(cause), "cannot %s in %s: %s".formatted(operation, root, describe(cause)), cause);
  }

  private static Kind kindOf(IOException cause) {
    if (cause instanceof AccessDeniedException) {
      return Kind.FORBIDDEN;
    }
    boolean permanent =
        cause instanceof FileAlreadyExistsException
            || (cause instanceof FileSystemException e
                && e.getReason() != null
                && PERMANENT.contains(e.getReason()));
    return permanent ? Kind.REJECTED : Kind.UNAVAILABLE;
  }

  /** Several of the JDK's exceptions give their reason only by their class. */
  private static String describe(IOException cause) {
    if (cause instanceof AccessDeniedException e) {
      return "permission denied for " + e.getFile();
    }
    if (cause instanceof FileAlreadyExistsException e) {
      return e.getFile() + " is in the way";
    }
    if (cause instanceof NoSuchFileException e) {
      return e.getFile() + " does not exist";
    }
    if (cause instanceof ClosedByInterruptException || cause instanceof InterruptedIOException) {
      return "the thread was interrupted";
    }
    return cause.getMessage() != null ? cause.getMessage() : cause.toString();
  }
}
