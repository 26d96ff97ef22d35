package io.okuri.console.page;

import io.okuri.QueueStats;
import io.okuri.console.store.QueueWatches;
import io.okuri.console.store.SharedReads;
import io.okuri.console.web.PageException;
import io.okuri.console.web.PageRequest;
import java.io.IOException;
import java.util.List;

/** Asks before anything is destroyed, and says how much. */
record Confirmations(SharedReads reads, QueueWatches queues, DeadLetters deadLetters) {
  /** The form is posted to the same address. Going {@code back} is below the queue's. */
  record Model(String consequence, String quote, String button, List<Fact> fields, String back) {}

  void show(PageRequest exchange, String name, String action) throws IOException {
    exchange.set("action", action);
    switch (action) {
      case "purge" -> exchange.render("confirm", "Purge " + name + "?", purge(name));
      case "discard" ->
          exchange.render(
              "confirm",
              "Discard dead letters?",
              discard(name, PageRouter.required(exchange, "group")));
      case "cancel" ->
          exchange.render(
              "confirm",
              "Cancel and discard this message?",
              cancel(PageRouter.idOf(PageRouter.required(exchange, "id")).toString()));
      default -> throw PageException.notFound("There is no such page.");
    }
  }

  private QueueStats statsOf(String name) {
    return reads.read(List.of("stats", name), () -> queues.read(name)).stats().orElseThrow();
  }

  private Model purge(String name) {
    QueueStats stats = statsOf(name);
    String all = DisplayText.count(stats.ready() + stats.inFlight() + stats.delayed(), "message");
    return new Model(
        "This discards %s for good: %s ready, %s in flight and %s delayed, and any that arrive before you confirm. Dead letters and schedules stay."
            .formatted(
                all,
                DisplayText.number(stats.ready()),
                DisplayText.number(stats.inFlight()),
                DisplayText.number(stats.delayed())),
        "",
        "Purge " + all,
        List.of(),
        "");
  }

  private Model discard(String name, String key) {
    DeadLetters.Model dead = deadLetters.of(name);
    if (dead.sizeOf(key) == 0) {
      throw PageException.notFound("There are no such dead letters now.");
    }
    String all =
        dead.partial()
            ? "between %s and %s dead letters"
                .formatted(
                    DisplayText.number(dead.sizeOf(key)),
                    DisplayText.number(statsOf(name).deadLetters()))
            : DisplayText.count(dead.sizeOf(key), "dead letter");
    return new Model(
        "This discards "
            + all
            + " for good, and any more of the kind that arrive before you confirm.",
        dead.groups().stream()
            .filter(group -> group.key().equals(key))
            .map(DeadLetters.Group::error)
            .findAny()
            .orElse(""),
        "Discard " + all,
        List.of(new Fact("group", key), new Fact("expected", Long.toString(dead.sizeOf(key)))),
        "/dead-letters");
  }

  private static Model cancel(String id) {
    return new Model(
        "This discards 1 message for good. If it is running, its handler is told to stop.",
        id,
        "Cancel 1 message",
        List.of(new Fact("id", id)),
        "/messages/" + id);
  }
}
