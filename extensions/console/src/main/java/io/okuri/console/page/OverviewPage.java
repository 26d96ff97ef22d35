package io.okuri.console.page;

import io.okuri.console.store.QueueReading;
import io.okuri.console.store.QueueWatches;
import io.okuri.console.store.SharedReads;
import io.okuri.console.web.PageRequest;
import java.io.IOException;
import java.util.Comparator;
import java.util.List;
import java.util.Locale;
import java.util.OptionalDouble;

/** Every queue at a glance, with those that need someone first. */
record OverviewPage(SharedReads reads, QueueWatches queues) {
  private static final int ROWS = 50;

  record Model(
      boolean anyQueue,
      String summary,
      String ready,
      String inFlight,
      String dead,
      String in,
      String out,
      String cost,
      String points,
      String search,
      List<QueueFigures> rows,
      String inTurn,
      String previous,
      String next) {}

  void show(PageRequest exchange) throws IOException {
    QueueWatches.Overview overview = reads.read(List.of("overview"), queues::overview);
    List<QueueReading> all = overview.queues();
    List<QueueFigures> figures = all.stream().map(QueueFigures::of).toList();
    String search = exchange.parameter("q").orElse("");
    List<QueueFigures> matching =
        figures.stream()
            .filter(row -> lower(row.name()).contains(lower(search.strip())))
            .sorted(Comparator.comparingInt(row -> row.condition().rank()))
            .toList();
    int page = Math.max(1, exchange.parameter("page").map(Integer::valueOf).orElse(1));
    QueueReading.Point total = overview.total();
    exchange.set("live", true);
    exchange.render(
        "overview",
        "Queues",
        new Model(
            !all.isEmpty(),
            summaryOf(all, figures),
            DisplayText.number(total.ready()),
            DisplayText.number(total.inFlight()),
            DisplayText.number(overview.deadLetters()),
            DisplayText.rate(OptionalDouble.of(total.in())),
            DisplayText.rate(OptionalDouble.of(total.out())),
            all.stream()
                .flatMap(one -> one.rates().stream())
                .map(rates -> rates.leastDollarsAMonth())
                .reduce(Double::sum)
                .map(DisplayText::dollars)
                .orElse(DisplayText.NOTHING),
            QueueFigures.points(overview.history()),
            search,
            matching.stream().skip((page - 1L) * ROWS).limit(ROWS).toList(),
            all.size() > QueueWatches.READ_AT_ONCE
                ? DisplayText.number(QueueWatches.READ_AT_ONCE)
                : "",
            page > 1 ? link(search, page - 1) : "",
            (long) page * ROWS < matching.size() ? link(search, page + 1) : ""));
  }

  private static String summaryOf(List<QueueReading> all, List<QueueFigures> figures) {
    long needy = figures.stream().filter(row -> row.condition().needsSomeone()).count();
    long unread = all.stream().filter(one -> one.stats().isEmpty()).count();
    long ofFormat1 =
        all.stream().flatMap(one -> one.stats().stream()).filter(s -> s.totals().isEmpty()).count();
    StringBuilder summary = new StringBuilder(DisplayText.count(all.size(), "queue"));
    if (needy > 0) {
      summary.append(", of which " + needy + (needy == 1 ? " needs" : " need") + " attention");
    }
    if (unread > 0) {
      summary.append(". The totals leave out " + DisplayText.number(unread) + " not read");
    }
    if (ofFormat1 > 0) {
      summary.append(". In and Out leave out " + DisplayText.number(ofFormat1) + " of format 1");
    }
    return summary.toString();
  }

  private static String link(String search, int page) {
    return PageRequest.query("q", search, "page", Integer.toString(page));
  }

  private static String lower(String text) {
    return text.toLowerCase(Locale.ROOT);
  }
}
