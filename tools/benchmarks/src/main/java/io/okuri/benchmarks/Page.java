package io.okuri.benchmarks;

import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.Map;

/** A Markdown page in which each benchmark owns the text between two comments. */
record Page(Path file) {
  /** Replaces one benchmark's part, and writes its files beside the page. */
  void publish(String name, Report report) throws IOException {
    replace(name, report.forThePage());
    for (Map.Entry<String, String> other : report.files().entrySet()) {
      Files.writeString(file.resolveSibling(other.getKey()), other.getValue());
    }
  }

  void replace(String name, String markdown) throws IOException {
    String text = Files.readString(file);
    String begin = "<!-- begin " + name + " -->";
    int from = text.indexOf(begin);
    int to = text.indexOf("<!-- end " + name + " -->");
    if (from < 0 || to < from) {
      throw new IOException(file + " lacks the comments that begin and end " + name);
    }
    Files.writeString(
        file,
        "%s%s\n\n%s\n\n%s".formatted(text.substring(0, from), begin, markdown, text.substring(to)));
  }
}
