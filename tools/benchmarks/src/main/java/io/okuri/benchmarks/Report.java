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
record Report(
    List<Measurement> figures,
    List<Table> tables,
    Map<String, String> files,
    boolean figuresInTables) {
  Report(List<Measurement> figures, List<Table> tables, Map<String, String> files) {
    this(figures, tables, files, false);
  }

  static Report of(Measurement... figures) {
    return new Report(List.of(figures), List.of(), Map.of());
  }

  /** For a report whose tables show all its figures, which are then only held to their targets. */
  Report withFiguresInTables() {
    return new Report(figures, tables, files, true);
  }

  /** For whoever ran the benchmark: with the targets, and whether they were met. */
  String withTargets() {
    return markdown(
        Stream.of(
            new Table(
                List.of("Figure", "Measured", "Target", "Result"),
                figures.stream().map(Measurement::row).toList())));
  }

  String forThePage() {
    Table measured =
        new Table(
            List.of("Figure", "Measured"),
            figures.stream().map(figure -> figure.row().subList(0, 2)).toList());
    return markdown(figuresInTables ? Stream.empty() : Stream.of(measured));
  }

  private String markdown(Stream<Table> first) {
    return Stream.concat(first, tables.stream()).map(Table::markdown).collect(joining("\n\n"));
  }
}
