package io.okuri.jdbc;

import static java.util.Objects.requireNonNull;

import io.okuri.Message;
import io.okuri.Okuri;
import io.okuri.QueueName;
import io.okuri.QueueSettings;
import java.sql.Connection;
import java.sql.SQLException;
import java.time.Duration;
import java.time.Instant;
import java.util.ArrayList;
import java.util.List;
import java.util.Optional;
import java.util.Set;
import java.util.UUID;
import java.util.stream.Stream;
import javax.sql.DataSource;

/**
 * A PostgreSQL table of messages, each of which is sent if, and only if, its transaction commits.
 *
 * <pre>{@code
 * Outbox outbox = Outbox.in(database);
 * outbox.createTable();
 * Relay relay = outbox.relayTo(okuri).start();
 *
 * outbox.enqueue(connection, "invoices", Message.of(json));
 * connection.commit();
 * }</pre>
 *
 * <p>A row is sent at least once. Its id is the message's dedup key, so it reaches the queue twice
 * only if a relay died between the send and the delete, and none took over within the dedup window.
 * An {@link Inbox} drops that copy.
 *
 * <p>Of two rows for one group of one FIFO queue, A first reaches the queue before B does if A was
 * enqueued earlier in the same transaction, or if A's transaction committed before B was enqueued.
 * There is no other order, so transactions that race should lock something that stands for the
 * group before they enqueue.
 *
 * <p>Immutable and thread-safe. It never closes the data source, or a connection that it is given.
 */
public final class Outbox {
  /** The attribute in which a message carries the id of its row. */
  public static final String ID_ATTRIBUTE = "okuri.outbox.id";

  /**
   * The committed rows that no relay has finished with.
   *
   * @param rows all of them
   * @param failing those that have been tried, and failed
   * @param oldestAge the time since the oldest was enqueued, by the database's clock
   */
  public record Backlog(long rows, long failing, Optional<Duration> oldestAge) {}

  private final DataSource database;
  private final OutboxTable table;

  private Outbox(DataSource database, OutboxTable table) {
    this.database = requireNonNull(database);
    this.table = table;
  }

  /** The outbox in the table {@code okuri_outbox}. */
  public static Outbox in(DataSource database) {
    return in(database, "okuri_outbox");
  }

  /**
   * The outbox in another table. The database is not contacted.
   *
   * @param table up to 48 lower-case letters, digits and underscores, after an optional schema and
   *     a dot
   */
  public static Outbox in(DataSource database, String table) {
    return new Outbox(database, new OutboxTable(new TableName(table)));
  }

  /** The statements that create the table and its indexes, for a migration tool. */
  public String ddl() {
    return table.ddl();
  }

  /** Creates the table unless it exists. Safe at every start-up, on many nodes at once. */
  public void createTable() throws SQLException {
    try (Transaction transaction = Transaction.readCommitted(database)) {
      table.create(transaction.connection());
      transaction.commit();
    }
  }

  /**
   * Adds a message to the transaction that is open on {@code connection}, and gives its row's id.
   * The store is not contacted, so a missing queue shows only when a relay tries it. A delay counts
   * from the relay's send, and an expiry from this call. If the message {@linkplain Message#withId
   * has an id}, that is its row's too, so the job can be looked up by it.
   *
   * @throws IllegalArgumentException if the message has a dedup key of its own, has no room for
   *     {@link #ID_ATTRIBUTE} and one more attribute, has a NUL in its group, tenant or attributes,
   *     or would be refused by every queue. The transaction is untouched
   * @throws IllegalStateException if the connection is in auto-commit mode
   */
  public UUID enqueue(Connection connection, String queue, Message message) throws SQLException {
    return enqueue(connection, List.of(queue), message).get(0);
  }

  /** As {@link #enqueue(Connection, String, Message)}, with a row and an id for each queue. */
  public List<UUID> enqueue(Connection connection, List<String> queues, Message message)
      throws SQLException {
    List<QueueName> names = queues.stream().map(QueueName::new).toList();
    if (Set.copyOf(names).size() < names.size()) {
      throw new IllegalArgumentException("a queue is named twice in " + names);
    }
    if (names.size() > 1 && message.id().isPresent()) {
      throw new IllegalArgumentException("a message with an id of its own goes to one queue");
    }
    check(message);
    Transaction.require(connection);
    List<UUID> ids = new ArrayList<>();
    for (QueueName queue : names) {
      UUID id = message.id().orElseGet(UUID::randomUUID);
      table.insert(connection, id, queue, message);
      ids.add(id);
    }
    return List.copyOf(ids);
  }

  /** Whether a row is still waiting for a relay. It reads the rows of that queue. */
  public boolean contains(Connection connection, String queue, UUID id) throws SQLException {
    return table.contains(connection, new QueueName(queue), id);
  }

  /** Counts what is waiting, which reads the whole table. */
  public Backlog backlog() throws SQLException {
    try (Transaction transaction = Transaction.readCommitted(database)) {
      return table.backlog(transaction.connection());
    }
  }

  /** Sets up a relay from this outbox to the queues of a node. */
  public Relay.Builder relayTo(Okuri okuri) {
    return new Relay.Builder(database, table, requireNonNull(okuri));
  }

  /** Refuses now, while there is a caller to tell, what a relay would only fail on for ever. */
  private static void check(Message message) {
    if (message.dedupKey().isPresent()) {
      throw new IllegalArgumentException(
          "the row's id is the dedup key, so the message cannot have one of its own");
    }
    if (message.group().isPresent()
        && (message.delay().isPresent() || message.runAt().isPresent())) {
      throw new IllegalArgumentException(
          "a message with a group takes its FIFO queue's delay, and cannot have its own");
    }
    if (message.group().isPresent() && message.priority() != Message.DEFAULT_PRIORITY) {
      throw new IllegalArgumentException(
          "a message with a group keeps its place in a FIFO queue, and cannot have a priority");
    }
    if (message.runAt().filter(Instant.now().plus(QueueSettings.MAX_DELAY)::isBefore).isPresent()) {
      throw new IllegalArgumentException(
          "the run-at time is more than " + QueueSettings.MAX_DELAY.toDays() + "d ahead");
    }
    if (Stream.concat(message.group().stream(), OutboxRow.attributesOf(message).stream())
        .anyMatch(text -> text.indexOf('\0') >= 0)) {
      throw new IllegalArgumentException(
          "PostgreSQL cannot store a NUL in a group, a tenant or an attribute");
    }
    try {
      OutboxRow.identify(message, new UUID(0, 0));
    } catch (IllegalArgumentException e) {
      throw new IllegalArgumentException("no room for the row's id: " + e.getMessage(), e);
    }
  }
}
