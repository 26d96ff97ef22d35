package io.okuri.benchmarks;

import static java.util.stream.Collectors.joining;

import java.util.List;
import java.util.Map;
import java.util.stream.Stream;

/**
 * What a benchmark found.
 *
 * @param tables those that follow the figures
 * @param files the text of files that go beside the page, by name
 */
record Report(List<Measurement> figures, List<Table> tables, Map<String, String> files) {
  static Report of(Measurement... figures) {
    return new Report(List.of(figures), List.of(), Map.of());
  }

  String markdown() {
    Table first =
        new Table(
            List.of("Figure", "Measured", "Target", "Result"),
            figures.stream().map(Measurement::row).toList());
    return Stream.concat(Stream.of(first), tables.stream())
        .map(Table::markdown)
        .collect(joining("\n\n"));
  }
}
