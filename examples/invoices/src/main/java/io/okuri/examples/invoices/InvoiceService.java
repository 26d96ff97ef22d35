package io.okuri.examples.invoices;

import io.okuri.Message;
import io.okuri.MessageQueue;
import io.okuri.Okuri;
import io.okuri.QueueOptions;
import io.okuri.QueuedMessage;
import io.okuri.Worker;
import io.okuri.jdbc.Inbox;
import io.okuri.jdbc.Outbox;
import io.okuri.jdbc.Relay;
import java.sql.Connection;
import java.sql.PreparedStatement;
import java.sql.SQLException;
import java.sql.Statement;
import java.util.UUID;
import javax.sql.DataSource;

/** Issues invoices, and books each to its customer's balance in the background, exactly once. */
final class InvoiceService implements AutoCloseable {
  static final String QUEUE = "invoices";

  private static final String TABLES =
      """
      CREATE TABLE IF NOT EXISTS example_invoices (id uuid PRIMARY KEY, customer text, cents bigint);
      CREATE TABLE IF NOT EXISTS example_balances (customer text PRIMARY KEY, cents bigint);
      """;

  private static final String ISSUE = "INSERT INTO example_invoices VALUES (?, ?, ?)";

  private static final String BOOK =
      """
      INSERT INTO example_balances AS balance
      SELECT customer, cents FROM example_invoices WHERE id = ?
      ON CONFLICT (customer) DO UPDATE SET cents = balance.cents + excluded.cents
      """;

  private final Outbox outbox;
  private final Relay relay;
  private final Worker bookkeeper;

  InvoiceService(DataSource database, Okuri okuri) throws SQLException {
    try (Connection connection = database.getConnection();
        Statement statement = connection.createStatement()) {
      statement.execute(TABLES);
    }
    outbox = Outbox.in(database, "example_outbox");
    outbox.createTable();
    Inbox inbox = Inbox.in(database, "example_inbox");
    inbox.createTable();

    MessageQueue invoices = okuri.openOrCreate(QUEUE, QueueOptions.none().withFifo(true));
    relay = outbox.relayTo(okuri).start();
    bookkeeper =
        invoices.worker(inbox.handler("balances", InvoiceService::book)).concurrency(4).start();
  }

  /** The invoice and its message commit together, or neither does. */
  void issue(Connection transaction, String customer, long cents) throws SQLException {
    UUID id = UUID.randomUUID();
    try (PreparedStatement insert = transaction.prepareStatement(ISSUE)) {
      insert.setObject(1, id);
      insert.setString(2, customer);
      insert.setLong(3, cents);
      insert.executeUpdate();
    }
    outbox.enqueue(transaction, QUEUE, Message.of(id.toString()).withGroup(customer));
  }

  boolean hasUnsent() throws SQLException {
    return outbox.backlog().rows() > 0;
  }

  @Override
  public void close() {
    relay.close();
    bookkeeper.close();
  }

  /** Adding to a balance is not idempotent. The inbox is what makes it safe. */
  private static void book(Connection transaction, QueuedMessage message) throws SQLException {
    try (PreparedStatement upsert = transaction.prepareStatement(BOOK)) {
      upsert.setObject(1, UUID.fromString(message.text()));
      upsert.executeUpdate();
    }
  }
}
