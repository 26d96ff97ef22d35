package io.okuri.console.page;

import io.okuri.MessageFilter;
import io.okuri.MessagePage;
import io.okuri.MessageState;
import io.okuri.QueuedMessage;
import io.okuri.console.store.QueueWatches;
import io.okuri.console.store.SharedReads;
import io.okuri.console.web.PageRequest;
import java.io.IOException;
import java.util.List;
import java.util.Optional;
import java.util.stream.Stream;
import org.jspecify.annotations.Nullable;

/** A page of a queue's messages. Each request searches only one stretch, so a search can stop. */
record MessageListPage(SharedReads reads, QueueWatches queues, MessageContents contents) {
  private static final int ROWS = 50;
  private static final int ERROR = 160;

  record Search(String state, String tenant, String attribute) {
    MessageFilter filter() {
      MessageFilter filter = MessageFilter.all();
      if (!state.isEmpty()) {
        filter =
            filter.withStates(
                Stream.of(MessageState.values())
                    .filter(known -> spelling(known).equals(state))
                    .findAny()
                    .orElseThrow(() -> new IllegalArgumentException("there is no such state")));
      }
      if (!attribute.isEmpty()) {
        String[] pair = attribute.split("=", 2);
        if (pair.length < 2) {
          throw new IllegalArgumentException("give an attribute as name=value");
        }
        filter = filter.withAttribute(pair[0], pair[1]);
      }
      return tenant.isEmpty() ? filter : filter.withTenant(tenant);
    }

    String query(String inState, String page) {
      return PageRequest.query(
          "state", inState, "tenant", tenant, "attribute", attribute, "page", page);
    }
  }

  record Tab(String label, String query, boolean current) {}

  record Row(
      String id,
      String shortId,
      String stateWord,
      String tone,
      String preview,
      String owner,
      int attempts,
      DisplayText.Time sent,
      DisplayText.@Nullable Time due,
      String error) {}

  record Model(
      Search search,
      List<Tab> tabs,
      boolean any,
      List<Row> rows,
      boolean later,
      String first,
      String next) {}

  void show(PageRequest exchange, String name) throws IOException {
    Optional<String> id = exchange.parameter("id");
    if (id.isPresent()) {
      exchange.redirect("/queues/" + name + "/messages/" + PageRouter.idOf(id.get()));
      return;
    }
    Search search =
        new Search(
            exchange.parameter("state").orElse(""),
            exchange.parameter("tenant").orElse(""),
            exchange.parameter("attribute").orElse(""));
    Optional<String> page = exchange.parameter("page");
    exchange.set("onMessages", true);
    exchange.render(
        "messages",
        "Messages of " + name,
        reads.read(List.of("messages", name, search, page), () -> read(name, search, page)));
  }

  static String toneOf(MessageState state) {
    return switch (state) {
      case IN_FLIGHT -> "good";
      case RETRYING -> "warn";
      default -> "quiet";
    };
  }

  private Model read(String name, Search search, Optional<String> token) {
    MessagePage page =
        queues.use(
            name,
            queue ->
                token.isEmpty()
                    ? queue.peekPage(search.filter(), ROWS)
                    : queue.peekPage(search.filter(), ROWS, token.get()));
    return new Model(
        search,
        Stream.concat(
                Stream.of(new Tab("All", search.query("", ""), search.state().isEmpty())),
                Stream.of(MessageState.values())
                    .map(
                        state ->
                            new Tab(
                                DisplayText.capitalised(DisplayText.of(state)),
                                search.query(spelling(state), ""),
                                search.state().equals(spelling(state)))))
            .toList(),
        !page.messages().isEmpty(),
        page.messages().stream().map(this::rowOf).toList(),
        token.isPresent(),
        search.query(search.state(), ""),
        page.next().map(next -> search.query(search.state(), next)).orElse(""));
  }

  private Row rowOf(QueuedMessage message) {
    String id = message.id().toString();
    return new Row(
        id,
        "…" + id.substring(id.lastIndexOf('-') + 1),
        DisplayText.of(message.state()),
        toneOf(message.state()),
        contents.preview(message.body()),
        message.tenant().or(message::group).orElse(""),
        message.attempt(),
        DisplayText.Time.of(message.sentAt()),
        message
            .dueAt()
            .filter(due -> message.state() != MessageState.READY)
            .map(DisplayText.Time::of)
            .orElse(null),
        message
            .lastError()
            .map(contents::error)
            .map(error -> DisplayText.shortened(error, ERROR))
            .orElse(""));
  }

  private static String spelling(MessageState state) {
    return DisplayText.of(state).replace(' ', '-');
  }
}
