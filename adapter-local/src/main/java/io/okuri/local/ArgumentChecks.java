package io.okuri.local;

import java.util.List;
import java.util.regex.Pattern;

/** The SPI's rules for arguments. Those for keys also keep every path inside its store. */
final class ArgumentChecks {
  private static final int MAX_LENGTH = 512;
  private static final Pattern PART = Pattern.compile("(?!\\.)[A-Za-z0-9_.-]{1,100}(?<!\\.)");

  private ArgumentChecks() {}

  static boolean isPart(String text) {
    return PART.matcher(text).matches();
  }

  static boolean isKey(String text) {
    return text.length() <= MAX_LENGTH && split(text).stream().allMatch(ArgumentChecks::isPart);
  }

  static List<String> split(String key) {
    return List.of(key.split("/", -1));
  }

  static String checkKey(String key) {
    if (!isKey(key)) {
      throw new IllegalArgumentException(
          "bad key: use at most 512 characters, in parts joined by '/' that each have 1 to 100"
              + " letters, digits, '-', '_' or '.', with no dot at an end");
    }
    return key;
  }

  /** Checks a listing's prefix, and returns its parts. */
  static List<String> checkPrefix(String prefix) {
    if (prefix.isEmpty()) {
      return List.of();
    }
    if (!prefix.endsWith("/")) {
      throw new IllegalArgumentException("bad prefix: it must be empty or end in '/'");
    }
    return split(checkKey(prefix.substring(0, prefix.length() - 1)));
  }

  static void checkRange(long offset, int length) {
    if (offset < 0 || length < 1) {
      throw new IllegalArgumentException("bad range: " + length + " bytes from offset " + offset);
    }
  }
}
