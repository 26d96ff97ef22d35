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
 * What became of sending one batch of rows to their queue.
 *
 * @param sent the rows that are durably in the queue
 * @param failures the rest, some of which may be there too
 */
record Shipment(List<OutboxRow> sent, List<Failure> failures) {
  /** Rows that failed for one reason. */
  record Failure(List<OutboxRow> rows, Throwable cause) {
    /** Comes from okuri, so it quotes no body. */
    String reason() {
      return reasonOf(cause);
    }
  }

  /** Rows that succeed or fail as one: those of a group, or a single row that has none. */
  private record Strand(List<OutboxRow> rows, CompletableFuture<?> outcome) {}

  static Shipment failed(List<OutboxRow> rows, Throwable cause) {
    return new Shipment(List.of(), List.of(new Failure(rows, cause)));
  }

  /** Sends the rows side by side, and waits for them all. */
  static Shipment send(MessageQueue queue, List<OutboxRow> rows) {
    List<Strand> strands = new ArrayList<>();
    for (List<OutboxRow> strand : strandsOf(rows)) {
      strands.add(new Strand(strand, start(queue, strand)));
    }
    queue.flush();

    List<OutboxRow> sent = new ArrayList<>();
    Map<String, Failure> failures = new LinkedHashMap<>();
    for (Strand strand : strands) {
      try {
        strand.outcome().join();
        sent.addAll(strand.rows());
      } catch (CompletionException e) {
        Throwable cause = requireNonNullElse(e.getCause(), e);
        failures
            .computeIfAbsent(reasonOf(cause), reason -> new Failure(new ArrayList<>(), cause))
            .rows()
            .addAll(strand.rows());
      }
    }
    return new Shipment(sent, List.copyOf(failures.values()));
  }

  private static List<List<OutboxRow>> strandsOf(List<OutboxRow> rows) {
    Map<Object, List<OutboxRow>> strands = new LinkedHashMap<>();
    for (OutboxRow row : rows) {
      Object key = row.group() == null ? row.seq() : row.group();
      strands.computeIfAbsent(key, first -> new ArrayList<>()).add(row);
    }
    return List.copyOf(strands.values());
  }

  /**
   * A group goes in one call. With a call for each row, one could fail before the next was made,
   * and the next would overtake it.
   */
  private static CompletableFuture<?> start(MessageQueue queue, List<OutboxRow> strand) {
    try {
      List<Message> messages = strand.stream().map(OutboxRow::toMessage).toList();
      return messages.size() == 1 ? queue.sendAsync(messages.get(0)) : queue.sendAllAsync(messages);
    } catch (RuntimeException refused) {
      return failedFuture(refused);
    }
  }

  private static String reasonOf(Throwable cause) {
    return requireNonNullElse(cause.getMessage(), cause.getClass().getName());
  }
}
