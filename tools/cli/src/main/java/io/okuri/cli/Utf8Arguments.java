package io.okuri.cli;

import static java.nio.charset.StandardCharsets.ISO_8859_1;
import static java.nio.charset.StandardCharsets.UTF_8;

import io.okuri.cli.console.CommandFailure;
import java.io.IOException;
import java.nio.charset.CharacterCodingException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.ArrayList;
import java.util.List;

/**
 * Reads the arguments as UTF-8. The JVM decodes them by the locale, and silently puts U+FFFD for
 * the bytes that do not fit, which would change a message's body.
 */
final class Utf8Arguments {
  private static final Path RAW = Path.of("/proc/self/cmdline");

  private Utf8Arguments() {}

  /** The arguments, decoded again from their bytes where the system keeps those. */
  static List<String> asUtf8(String[] args) {
    if (String.join("", args).chars().allMatch(c -> c < 0x80)) {
      return List.of(args);
    }
    try {
      return decode(Files.readAllBytes(RAW), List.of(args));
    } catch (IOException notLinux) {
      return List.of(args);
    }
  }

  /** Decodes the end of a command line whose words each end in NUL. */
  static List<String> decode(byte[] commandLine, List<String> args) {
    List<String> words = List.of(new String(commandLine, ISO_8859_1).split("\0", -1));
    int first = words.size() - 1 - args.size();
    List<String> decoded = new ArrayList<>();
    for (int i = 0; i < args.size(); i++) {
      if (first < 0 || !ascii(words.get(first + i)).equals(ascii(args.get(i)))) {
        return args; // They reached the JVM some other way, such as an argument file.
      }
      try {
        decoded.add(UTF_8.newDecoder().decode(ISO_8859_1.encode(words.get(first + i))).toString());
      } catch (CharacterCodingException e) {
        throw CommandFailure.usage(
            "argument " + (i + 1) + " is not UTF-8. Send other bytes with --file");
      }
    }
    return decoded;
  }

  private static String ascii(String text) {
    return text.replaceAll("\\P{ASCII}", "");
  }
}
