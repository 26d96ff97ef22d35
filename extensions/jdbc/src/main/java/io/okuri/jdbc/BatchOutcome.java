package io.okuri.jdbc;

import static java.util.Objects.requireNonNullElse;
import static java.util.concurrent.CompletableFuture.failedFuture;

import io.okuri.Message;
import io.okuri.MessageQueue;
import java.util.ArrayList;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.concurrent.CompletableFuture;
import java.util.concurrent.CompletionException;

/**
 * Sends one batch of rows to their queue, and records which succeeded.
 *
 * @param sent the rows that are durably in the queue
 * @param failures the rest, some of which may be there too
 */
record BatchOutcome(List<OutboxRow> sent, List<Failure> failures) {
  /** Rows that failed for one reason. */
  record Failure(List<OutboxRow> rows, Throwable cause) {
    /** Safe to store and log: okuri's errors never quote a message body. */
    String reason() {
      return reasonOf(cause);
    }
  }

  /** Rows that succeed or fail as one: those of a group, or a single row that has none. */
  private record SendUnit(List<OutboxRow> rows, CompletableFuture<?> outcome) {}

  static BatchOutcome failed(List<OutboxRow> rows, Throwable cause) {
    return new BatchOutcome(List.of(), List.of(new Failure(rows, cause)));
  }

  /** Sends the rows side by side, and waits for them all. */
  static BatchOutcome send(MessageQueue queue, List<OutboxRow> rows) {
    List<SendUnit> units = new ArrayList<>();
    for (List<OutboxRow> unit : unitsOf(rows)) {
      units.add(new SendUnit(unit, start(queue, unit)));
    }
    queue.flush();

    List<OutboxRow> sent = new ArrayList<>();
    Map<String, Failure> failures = new LinkedHashMap<>();
    for (SendUnit unit : units) {
      try {
        unit.outcome().join();
        sent.addAll(unit.rows());
      } catch (CompletionException e) {
        Throwable cause = requireNonNullElse(e.getCause(), e);
        failures
            .computeIfAbsent(reasonOf(cause), reason -> new Failure(new ArrayList<>(), cause))
            .rows()
            .addAll(unit.rows());
      }
    }
    return new BatchOutcome(sent, List.copyOf(failures.values()));
  }

  private static List<List<OutboxRow>> unitsOf(List<OutboxRow> rows) {
    Map<Object, List<OutboxRow>> units = new LinkedHashMap<>();
    for (OutboxRow row : rows) {
      Object key = row.group() == null ? row.seq() : row.group();
      units.computeIfAbsent(key, first -> new ArrayList<>()).add(row);
    }
    return List.copyOf(units.values());
  }

  /**
   * A group goes in one call. With a call for each row, one could fail before the next was made,
   * and the next would overtake it.
   */
  private static CompletableFuture<?> start(MessageQueue queue, List<OutboxRow> unit) {
    try {
      List<Message> messages = unit.stream().map(OutboxRow::toMessage).toList();
      return messages.size() == 1 ? queue.sendAsync(messages.get(0)) : queue.sendAllAsync(messages);
    } catch (RuntimeException refused) {
      return failedFuture(refused);
    }
  }

  private static String reasonOf(Throwable cause) {
    return requireNonNullElse(cause.getMessage(), cause.getClass().getName());
  }
}
