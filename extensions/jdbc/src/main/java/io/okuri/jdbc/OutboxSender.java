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

/** Sends the outbox's due rows to their queues, a batch at a time. Not thread-safe. */
final class OutboxSender {
  private static final System.Logger LOG = System.getLogger("io.okuri.jdbc");
  private static final Duration FIRST_RETRY = Duration.ofSeconds(1);

  /** Caps the backoff at 32 seconds, which is well inside the default dedup window. */
  private static final int MAX_DOUBLINGS = 5;

  private final DataSource database;
  private final OutboxTable table;
  private final Okuri okuri;
  private final OkuriListener listener;
  private final Duration stallTimeout;

  /** The queues whose last batch went well, since opening one costs a request. */
  private final Map<String, MessageQueue> open = new HashMap<>();

  OutboxSender(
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
   * Gives each queue a batch in turn, until none makes progress or {@code stopping} is true.
   *
   * @return how many rows were sent
   */
  long drain(BooleanSupplier stopping) throws SQLException {
    long sent = 0;
    boolean progress = true;
    while (progress) {
      progress = false;
      SQLException lastError = null;
      for (String queue : queues()) {
        if (stopping.getAsBoolean()) {
          return sent;
        }
        try {
          BatchOutcome outcome = sendBatch(queue);
          outcome.failures().forEach(failure -> report(queue, failure));
          sent += outcome.sent().size();
          progress |= madeProgress(outcome);
        } catch (SQLException e) {
          lastError = e; // The later queues still get their turn.
        }
      }
      if (lastError != null) {
        throw lastError;
      }
    }
    return sent;
  }

  private List<String> queues() throws SQLException {
    try (Transaction transaction = Transaction.begin(database)) {
      return table.queues(transaction.connection());
    }
  }

  private BatchOutcome sendBatch(String queue) throws SQLException {
    try (Transaction transaction = Transaction.readCommitted(database)) {
      Connection connection = transaction.connection();
      List<OutboxRow> rows =
          table.tryLock(connection, queue, stallTimeout) ? table.due(connection, queue) : List.of();
      if (rows.isEmpty()) {
        return new BatchOutcome(List.of(), List.of());
      }
      BatchOutcome outcome = send(queue, rows);
      table.delete(connection, outcome.sent());
      for (BatchOutcome.Failure failure : outcome.failures()) {
        for (var alike :
            failure.rows().stream().collect(groupingBy(OutboxSender::waitOf)).entrySet()) {
          table.postpone(connection, alike.getValue(), failure.reason(), alike.getKey());
        }
      }
      transaction.commit();
      return outcome;
    }
  }

  private BatchOutcome send(String queue, List<OutboxRow> rows) {
    BatchOutcome outcome;
    try {
      outcome = BatchOutcome.send(open.computeIfAbsent(queue, okuri::queue), rows);
    } catch (RuntimeException cannotOpen) {
      outcome = BatchOutcome.failed(rows, cannotOpen);
    }
    if (!outcome.failures().isEmpty()) {
      open.remove(queue); // It may have been deleted, and may be created again.
    }
    return outcome;
  }

  private void report(String queue, BatchOutcome.Failure failure) {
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

  /**
   * A row's repeated failure is not progress. Otherwise rows that can never be sent would keep the
   * relay busy.
   */
  private static boolean madeProgress(BatchOutcome outcome) {
    return !outcome.sent().isEmpty()
        || outcome.failures().stream()
            .flatMap(failure -> failure.rows().stream())
            .anyMatch(row -> row.failures() == 0);
  }

  private static Duration waitOf(OutboxRow row) {
    return FIRST_RETRY.multipliedBy(1L << Math.min(Math.max(row.failures(), 0), MAX_DOUBLINGS));
  }
}
