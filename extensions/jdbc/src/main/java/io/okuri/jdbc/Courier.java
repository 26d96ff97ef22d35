package io.okuri.jdbc;

import static java.util.stream.Collectors.groupingBy;

import io.okuri.MessageQueue;
import io.okuri.Okuri;
import io.okuri.OkuriException;
import io.okuri.OkuriListener;
import io.okuri.QueueName;
import java.lang.System.Logger.Level;
import java.sql.Connection;
import java.sql.SQLException;
import java.time.Duration;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.function.BooleanSupplier;
import javax.sql.DataSource;

/** Takes rows from the table to their queues, a batch at a time. For one thread. */
final class Courier {
  private static final System.Logger LOG = System.getLogger("io.okuri.jdbc");
  private static final Duration FIRST_RETRY = Duration.ofSeconds(1);

  /** Which makes the longest wait 32 seconds: well inside the default dedup window. */
  private static final int MAX_DOUBLINGS = 5;

  private final DataSource database;
  private final OutboxTable table;
  private final Okuri okuri;
  private final OkuriListener listener;
  private final Duration stallTimeout;

  /** The queues whose last batch went well, since opening one costs a request. */
  private final Map<String, MessageQueue> open = new HashMap<>();

  Courier(
      DataSource database,
      OutboxTable table,
      Okuri okuri,
      OkuriListener listener,
      Duration stallTimeout) {
    this.database = database;
    this.table = table;
    this.okuri = okuri;
    this.listener = listener;
    this.stallTimeout = stallTimeout;
  }

  /**
   * Gives each queue a batch in turn, until none makes headway or {@code stopping} is true.
   *
   * @return how many rows were sent
   */
  long drain(BooleanSupplier stopping) throws SQLException {
    long sent = 0;
    boolean headway = true;
    while (headway) {
      headway = false;
      SQLException trouble = null;
      for (String queue : queues()) {
        if (stopping.getAsBoolean()) {
          return sent;
        }
        try {
          Shipment shipment = carry(queue);
          shipment.failures().forEach(failure -> report(queue, failure));
          sent += shipment.sent().size();
          headway |= isHeadway(shipment);
        } catch (SQLException e) {
          trouble = e; // The later queues still get their turn.
        }
      }
      if (trouble != null) {
        throw trouble;
      }
    }
    return sent;
  }

  private List<String> queues() throws SQLException {
    try (Transaction transaction = Transaction.begin(database)) {
      return table.queues(transaction.connection());
    }
  }

  private Shipment carry(String queue) throws SQLException {
    try (Transaction transaction = Transaction.readCommitted(database)) {
      Connection connection = transaction.connection();
      List<OutboxRow> rows =
          table.tryLock(connection, queue, stallTimeout) ? table.due(connection, queue) : List.of();
      if (rows.isEmpty()) {
        return new Shipment(List.of(), List.of());
      }
      Shipment shipment = send(queue, rows);
      table.delete(connection, shipment.sent());
      for (Shipment.Failure failure : shipment.failures()) {
        for (var alike : failure.rows().stream().collect(groupingBy(Courier::waitOf)).entrySet()) {
          table.postpone(connection, alike.getValue(), failure.reason(), alike.getKey());
        }
      }
      transaction.commit();
      return shipment;
    }
  }

  private Shipment send(String queue, List<OutboxRow> rows) {
    Shipment shipment;
    try {
      shipment = Shipment.send(open.computeIfAbsent(queue, okuri::queue), rows);
    } catch (RuntimeException cannotOpen) {
      shipment = Shipment.failed(rows, cannotOpen);
    }
    if (!shipment.failures().isEmpty()) {
      open.remove(queue); // It may have been deleted, and may be created again.
    }
    return shipment;
  }

  private void report(String queue, Shipment.Failure failure) {
    String problem =
        "cannot send %d of the rows in %s, starting with %s: %s"
            .formatted(
                failure.rows().size(), table.name(), failure.rows().get(0).id(), failure.reason());
    LOG.log(Level.WARNING, problem);
    try {
      listener.onFault(new QueueName(queue), new OkuriException(problem, failure.cause()));
    } catch (RuntimeException e) {
      LOG.log(Level.ERROR, "cannot tell the relay's listener", e);
    }
  }

  /** Failing again is none, or rows that can never be sent would keep a relay from resting. */
  private static boolean isHeadway(Shipment shipment) {
    return !shipment.sent().isEmpty()
        || shipment.failures().stream()
            .flatMap(failure -> failure.rows().stream())
            .anyMatch(row -> row.failures() == 0);
  }

  private static Duration waitOf(OutboxRow row) {
    return FIRST_RETRY.multipliedBy(1L << Math.min(Math.max(row.failures(), 0), MAX_DOUBLINGS));
  }
}
