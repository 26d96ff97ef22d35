package io.okuri.local;

import static java.util.concurrent.TimeUnit.NANOSECONDS;

import io.okuri.spi.Version;
import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.NoSuchFileException;
import java.nio.file.Path;
import java.nio.file.attribute.BasicFileAttributes;
import java.util.Optional;

/**
 * One state of an object's file.
 *
 * @param timestamp its modification time in nanoseconds, which {@link VersionTimestamps} keeps from
 *     recurring
 */
record ObjectFile(Path path, long timestamp, long size) {
  /** The file that is at {@code path} now. A directory is no object, as a prefix is none. */
  static Optional<ObjectFile> at(Path path) throws IOException {
    BasicFileAttributes file;
    try {
      file = Files.readAttributes(path, BasicFileAttributes.class);
    } catch (NoSuchFileException absent) {
      return Optional.empty();
    }
    return file.isRegularFile()
        ? Optional.of(new ObjectFile(path, file.lastModifiedTime().to(NANOSECONDS), file.size()))
        : Optional.empty();
  }

  Version version() {
    return new Version(timestamp + "-" + size);
  }
}
