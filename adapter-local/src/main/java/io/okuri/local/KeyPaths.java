package io.okuri.local;

import java.io.IOException;
import java.math.BigInteger;
import java.nio.file.DirectoryIteratorException;
import java.nio.file.DirectoryStream;
import java.nio.file.Files;
import java.nio.file.NoSuchFileException;
import java.nio.file.NotDirectoryException;
import java.nio.file.Path;
import java.util.ArrayList;
import java.util.List;
import java.util.Locale;
import java.util.Optional;
import java.util.regex.Pattern;

/**
 * Which file holds which key.
 *
 * <p>Each part of a key is a file name as it stands, so that a directory mirrors a bucket. Where
 * the file system cannot have that name, the part goes under an <em>alias</em>: a hexadecimal mask
 * of its capitals, a {@code +}, and the part. Beside {@code jobs} on macOS, {@code Jobs} becomes
 * {@code 1+Jobs}; on Windows, {@code nul} is always {@code 0+nul}. Aliases are honoured everywhere,
 * so a directory that has them can move to any other file system.
 *
 * <p>A key never moves while it exists. An absent key's path may pass to another spelling, so the
 * answer for one holds only under the {@link StoreLock}.
 */
final class KeyPaths {
  private static final Pattern WINDOWS_DEVICE =
      Pattern.compile("(con|prn|aux|nul|com\\d|lpt\\d)(\\..*)?", Pattern.CASE_INSENSITIVE);

  private KeyPaths() {}

  /** Where the file or directory with these parts is, or would be put. */
  static Path resolve(Path root, List<String> parts) throws IOException {
    Path path = root;
    for (String part : parts) {
      Path alias = path.resolve(alias(part));
      path = Files.exists(alias) || isTaken(path, part) ? alias : path.resolve(part);
    }
    return path;
  }

  /** The part of a key that a file name stands for, or nothing if it is not the store's file. */
  static Optional<String> partOf(String name) {
    String part = name.substring(name.indexOf('+') + 1);
    boolean ours = ArgumentChecks.isPart(part) && (name.equals(part) || name.equals(alias(part)));
    return ours ? Optional.of(part) : Optional.empty();
  }

  /** The names in a directory as they are really spelled, or none if there is no directory. */
  static List<String> namesIn(Path directory) throws IOException {
    try (DirectoryStream<Path> entries = Files.newDirectoryStream(directory)) {
      List<String> names = new ArrayList<>();
      entries.forEach(entry -> names.add(directory.relativize(entry).toString()));
      return names;
    } catch (NoSuchFileException | NotDirectoryException absent) {
      return List.of();
    } catch (DirectoryIteratorException e) {
      throw e.getCause();
    }
  }

  private static String alias(String part) {
    BigInteger capitals = BigInteger.ZERO;
    for (int i = 0; i < part.length(); i++) {
      if (Character.isUpperCase(part.charAt(i))) {
        capitals = capitals.setBit(i);
      }
    }
    return capitals.toString(16) + "+" + part;
  }

  /** Whether the name leads to a device, or to a file that is spelled differently. */
  private static boolean isTaken(Path directory, String name) throws IOException {
    boolean windows = directory.getFileSystem().getSeparator().equals("\\");
    if (windows && WINDOWS_DEVICE.matcher(name).matches()) {
      return true;
    }
    String respelled = respell(name);
    Path twin = directory.resolve(respelled);
    if (respelled.equals(name) || !Files.exists(twin) || !Files.exists(directory.resolve(name))) {
      return false;
    }
    try {
      // macOS and Windows correct the case of a real path. Elsewhere only a listing tells.
      return !twin.toRealPath().toString().endsWith(directory.getFileSystem().getSeparator() + name)
          && !namesIn(directory).contains(name);
    } catch (NoSuchFileException justDeleted) {
      return false;
    }
  }

  private static String respell(String name) {
    String upper = name.toUpperCase(Locale.ROOT);
    return upper.equals(name) ? name.toLowerCase(Locale.ROOT) : upper;
  }
}
