package io.okuri.benchmarks;

import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.Map;

/** A Markdown page in which each benchmark owns the text between two comments. */
record Page(Path file) {
  /** Replaces one benchmark's part, and writes its files beside the page. */
  void publish(String name, Report report, String conditions) throws IOException {
    String text = Files.readString(file);
    String begin = "<!-- begin " + name + " -->";
    int from = text.indexOf(begin);
    int to = text.indexOf("<!-- end " + name + " -->");
    if (from < 0 || to < from) {
      throw new IOException(file + " lacks the comments that begin and end " + name);
    }
    String part = "%s\n\n%s\n\n<sub>%s</sub>\n\n".formatted(begin, report.markdown(), conditions);
    Files.writeString(file, text.substring(0, from) + part + text.substring(to));
    for (Map.Entry<String, String> other : report.files().entrySet()) {
      Files.writeString(file.resolveSibling(other.getKey()), other.getValue());
    }
  }
}
