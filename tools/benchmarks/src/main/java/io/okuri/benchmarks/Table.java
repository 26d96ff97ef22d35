package io.okuri.benchmarks;

import static java.util.stream.Collectors.joining;

import java.util.ArrayList;
import java.util.List;
import java.util.stream.IntStream;
import java.util.stream.Stream;

/** A Markdown table, padded so that it reads well in a terminal too. */
record Table(List<String> header, List<List<String>> rows) {
  String markdown() {
    List<String> lines = new ArrayList<>();
    lines.add(line(header));
    lines.add(line(IntStream.range(0, header.size()).mapToObj(i -> "-".repeat(width(i))).toList()));
    rows.forEach(row -> lines.add(line(row)));
    return String.join("\n", lines);
  }

  private String line(List<String> cells) {
    return IntStream.range(0, header.size())
        .mapToObj(i -> cells.get(i) + " ".repeat(width(i) - cells.get(i).length()))
        .collect(joining(" | ", "| ", " |"));
  }

  private int width(int column) {
    return Stream.concat(Stream.of(header), rows.stream())
        .mapToInt(row -> row.get(column).length())
        .reduce(3, Math::max);
  }
}
