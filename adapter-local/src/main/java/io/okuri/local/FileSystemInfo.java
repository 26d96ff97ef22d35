package io.okuri.local;

import io.okuri.Finding;
import java.io.IOException;
import java.nio.file.FileStore;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.Optional;
import java.util.Set;

/**
 * The file system under a store, as far as it bears on a queue.
 *
 * @param type as the operating system names it, if it does
 * @param freeBytes what this process could still write there
 */
record FileSystemInfo(Optional<String> type, long freeBytes) {
  /** A manifest can be this large, and each commit writes a whole one. */
  private static final long LEAST_FREE_BYTES = 1 << 20;

  private static final Set<String> IN_MEMORY = Set.of("tmpfs", "ramfs");
  private static final Set<String> NETWORKED =
      Set.of("nfs", "nfs4", "cifs", "smb3", "smbfs", "afpfs", "9p", "ceph", "lustre", "webdav");

  /** The volume that has the directory, or will have it once the first write has made it. */
  static FileSystemInfo holding(Path directory) {
    Path existing = directory;
    while (!Files.exists(existing) && existing.getParent() != null) {
      existing = existing.getParent();
    }
    try {
      FileStore store = Files.getFileStore(existing);
      // Some file systems, such as ramfs, report no sizes at all.
      return new FileSystemInfo(
          Optional.of(store.type()),
          store.getTotalSpace() > 0 ? store.getUsableSpace() : Long.MAX_VALUE);
    } catch (IOException unreadableMountTable) {
      return new FileSystemInfo(Optional.empty(), Long.MAX_VALUE);
    }
  }

  Finding finding() {
    if (freeBytes < LEAST_FREE_BYTES) {
      return finding(
          Finding.Severity.FAILURE,
          "the disk is full, with "
              + freeBytes
              + " bytes free. Sends, claims and acks all need room");
    }
    if (type.isEmpty()) {
      return finding(Finding.Severity.UNSEEN, "the operating system does not name it");
    }
    String name = type.get();
    if (IN_MEMORY.contains(name)) {
      return finding(
          Finding.Severity.WARNING, name + " is in memory, and is lost when the host restarts");
    }
    if (NETWORKED.contains(name) || name.startsWith("fuse.")) {
      return finding(
          Finding.Severity.WARNING, name + " may be shared: use the store from one host only");
    }
    return finding(Finding.Severity.OK, name);
  }

  private static Finding finding(Finding.Severity severity, String detail) {
    return new Finding(severity, "file system", detail);
  }
}
