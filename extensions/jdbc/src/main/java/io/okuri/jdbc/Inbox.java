package io.okuri.jdbc;

import static java.util.Objects.requireNonNull;

import io.okuri.Handler;
import io.okuri.Job;
import io.okuri.PermanentFailureException;
import io.okuri.QueuedMessage;
import java.sql.Connection;
import java.sql.PreparedStatement;
import java.sql.ResultSet;
import java.sql.SQLException;
import java.time.Duration;
import java.util.UUID;
import java.util.regex.Pattern;
import javax.sql.DataSource;

/**
 * A PostgreSQL table of the events that have been handled, which makes a handler's writes to that
 * database happen once, however often the event is delivered.
 *
 * <pre>{@code
 * Inbox inbox = Inbox.in(database);
 * inbox.createTable();
 * invoices.worker(inbox.handler("ledger", (connection, message) -> book(connection, message))).start();
 * }</pre>
 *
 * <p>An event's id is that of its {@link Outbox} row, or the message's own if it came from none.
 * Each <em>consumer</em> handles an event once. Its name is 1 to 80 ASCII letters, digits, {@code
 * -}, {@code _} and {@code .}, and must not change, or all events are new to it again.
 *
 * <p>Immutable and thread-safe. It never closes the data source, or a connection that it is given.
 */
public final class Inbox {
  /** What a consumer does with an event. */
  @FunctionalInterface
  public interface Work {
    /**
     * Writes on {@code connection}, and leaves it to the inbox to commit, roll back and close. What
     * it throws rolls the writes back, and then counts as from any {@link Handler}.
     */
    void run(Connection connection, QueuedMessage message) throws Exception;
  }

  private static final Pattern CONSUMER = Pattern.compile("[A-Za-z0-9_.-]{1,80}");
  private static final Pattern EVENT_ID =
      Pattern.compile("\\p{XDigit}{8}(-\\p{XDigit}{4}){3}-\\p{XDigit}{12}");
  private static final Duration LONGEST_AGE = Duration.ofDays(36_500);
  private static final int PRUNE_ROWS = 10_000;

  /** A frozen worker keeps its transaction open, and must not pin the others' connections too. */
  private static final int RIVAL_SECONDS = 60;

  private static final String DDL =
      """
      CREATE TABLE {table} (
        consumer   text NOT NULL,
        event_id   uuid NOT NULL,
        handled_at timestamptz NOT NULL DEFAULT clock_timestamp(),
        PRIMARY KEY (consumer, event_id)
      );
      CREATE INDEX "{name}_age" ON {table} (handled_at);
      """;

  private static final String RECORD =
      "INSERT INTO {table} (consumer, event_id) VALUES (?, ?) ON CONFLICT DO NOTHING";

  private static final String FIND = "SELECT FROM {table} WHERE consumer = ? AND event_id = ?";

  private static final String PRUNE =
      """
      DELETE FROM {table} WHERE (consumer, event_id) IN (
        SELECT consumer, event_id FROM {table}
        WHERE handled_at < now() - ? * interval '1 millisecond'
        LIMIT ? FOR UPDATE SKIP LOCKED)
      """;

  private final DataSource database;
  private final TableName table;

  private Inbox(DataSource database, TableName table) {
    this.database = requireNonNull(database);
    this.table = table;
  }

  /** The inbox in the table {@code okuri_inbox}. */
  public static Inbox in(DataSource database) {
    return in(database, "okuri_inbox");
  }

  /** The inbox in another table, named as for {@link Outbox#in(DataSource, String)}. */
  public static Inbox in(DataSource database, String table) {
    return new Inbox(database, new TableName(table));
  }

  /** The statements that create the table and its index, for a migration tool. */
  public String ddl() {
    return table.sql(DDL);
  }

  /** Creates the table unless it exists. Safe at every start-up, on many nodes at once. */
  public void createTable() throws SQLException {
    try (Transaction transaction = Transaction.readCommitted(database)) {
      table.create(transaction.connection(), ddl());
      transaction.commit();
    }
  }

  /**
   * A handler that commits the event's id and the writes of {@code work} in one transaction, and
   * acks an event that the consumer has handled without calling {@code work}. Each running call
   * holds a connection.
   */
  public Handler<Job> handler(String consumer, Work work) {
    checkName(consumer);
    requireNonNull(work);
    return job -> {
      try (Transaction transaction = Transaction.begin(database)) {
        Connection connection = transaction.connection();
        if (record(connection, consumer, job)) {
          work.run(connection, job);
          requireRecorded(connection, consumer, job);
          transaction.commit();
        }
      }
    };
  }

  /**
   * Records an event in a transaction that the caller manages. If another transaction has recorded
   * it and is still open, this waits up to a minute to see whether that commits.
   *
   * @return true if the caller is to do the work, and false if it has been done
   * @throws IllegalStateException if the connection is in auto-commit mode
   * @throws PermanentFailureException if the message's {@link Outbox#ID_ATTRIBUTE} is no UUID
   */
  public boolean record(Connection connection, String consumer, QueuedMessage message)
      throws SQLException {
    checkName(consumer);
    Transaction.require(connection);
    try (PreparedStatement insert = connection.prepareStatement(table.sql(RECORD))) {
      insert.setQueryTimeout(RIVAL_SECONDS);
      insert.setString(1, consumer);
      insert.setObject(2, eventId(message));
      return insert.executeUpdate() == 1;
    }
  }

  /**
   * Forgets the events that were handled more than {@code age} ago, by the database's clock, in
   * short transactions. A copy that comes later than that is handled again. Safe on many nodes at
   * once.
   *
   * @return how many were forgotten
   */
  public long prune(Duration age) throws SQLException {
    if (age.isNegative() || age.isZero() || age.compareTo(LONGEST_AGE) > 0) {
      throw new IllegalArgumentException("the age must be more than 0, and at most 36500d");
    }
    long total = 0;
    int pruned;
    do {
      try (Transaction transaction = Transaction.readCommitted(database);
          PreparedStatement delete = transaction.connection().prepareStatement(table.sql(PRUNE))) {
        delete.setLong(1, age.toMillis());
        delete.setInt(2, PRUNE_ROWS);
        pruned = delete.executeUpdate();
        transaction.commit();
      }
      total += pruned;
    } while (pruned == PRUNE_ROWS);
    return total;
  }

  /**
   * If the work has swallowed an SQL error, PostgreSQL turns the commit into a rollback and the
   * driver reports success, so the message would be acked with nothing done. A query fails instead.
   */
  private void requireRecorded(Connection connection, String consumer, QueuedMessage message)
      throws SQLException {
    try (PreparedStatement query = connection.prepareStatement(table.sql(FIND))) {
      query.setString(1, consumer);
      query.setObject(2, eventId(message));
      try (ResultSet result = query.executeQuery()) {
        if (!result.next()) {
          throw new IllegalStateException(
              "the work rolled back the inbox's transaction. Throw instead");
        }
      }
    }
  }

  private static UUID eventId(QueuedMessage message) {
    String id = message.attributes().get(Outbox.ID_ATTRIBUTE);
    if (id == null || OutboxRow.hasBorrowedId(message)) {
      return message.id();
    }
    if (!EVENT_ID.matcher(id).matches()) {
      throw new PermanentFailureException("the attribute " + Outbox.ID_ATTRIBUTE + " is no UUID");
    }
    return UUID.fromString(id);
  }

  private static void checkName(String consumer) {
    if (!CONSUMER.matcher(consumer).matches()) {
      throw new IllegalArgumentException(
          "bad consumer name: use 1 to 80 ASCII letters, digits, '-', '_' or '.'");
    }
  }
}
