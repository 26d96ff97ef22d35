package com.example.pgstore;

import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.List;
import java.util.regex.Pattern;

/** The page that is built around this adapter. */
final class Guide {
  private Guide() {}

  static List<String> blocks(String language) throws IOException {
    return Pattern.compile("(?s)```" + language + "\n(.*?)```")
        .matcher(Files.readString(Path.of("../../docs/adapters.md")))
        .results()
        .map(block -> block.group(1))
        .toList();
  }
}
