package io.okuri.jdbc;

import java.sql.Connection;
import java.sql.SQLException;
import java.sql.SQLFeatureNotSupportedException;
import java.sql.Statement;
import java.util.regex.Pattern;
import javax.sql.DataSource;

/** A transaction on a borrowed connection. Closing it rolls back what was not committed. */
final class Transaction implements AutoCloseable {
  /** EnterpriseDB's driver gives its build of PostgreSQL the company's name. */
  private static final Pattern POSTGRES = Pattern.compile("(?i)postgres|enterprisedb");

  private final Connection connection;
  private final boolean wasAutoCommit;

  private Transaction(Connection connection) throws SQLException {
    this.connection = connection;
    this.wasAutoCommit = connection.getAutoCommit();
  }

  /** One at the application's own isolation level, for its code to run in. */
  static Transaction begin(DataSource database) throws SQLException {
    return begin(database, false);
  }

  /** One in which a statement that follows a lock sees what the lock's last holder did. */
  static Transaction readCommitted(DataSource database) throws SQLException {
    return begin(database, true);
  }

  private static Transaction begin(DataSource database, boolean readCommitted) throws SQLException {
    Connection connection = database.getConnection();
    try {
      requirePostgres(connection);
      Transaction transaction = new Transaction(connection);
      connection.setAutoCommit(false);
      if (readCommitted) {
        try (Statement statement = connection.createStatement()) {
          statement.execute("SET TRANSACTION ISOLATION LEVEL READ COMMITTED");
        }
      }
      return transaction;
    } catch (SQLException | RuntimeException e) {
      try (connection) {
        throw e;
      }
    }
  }

  /** Refuses a connection on which a row would commit apart from the caller's other writes. */
  static void require(Connection connection) throws SQLException {
    requirePostgres(connection);
    if (connection.getAutoCommit()) {
      throw new IllegalStateException(
          "the connection is in auto-commit mode, so this would not be part of your transaction");
    }
  }

  /** Another database would fail on some statement, in words that do not say why. */
  private static void requirePostgres(Connection connection) throws SQLException {
    String product = connection.getMetaData().getDatabaseProductName();
    if (!POSTGRES.matcher(product).find()) {
      throw new SQLFeatureNotSupportedException(
          "the outbox and the inbox are for PostgreSQL only, and this database is " + product);
    }
  }

  Connection connection() {
    return connection;
  }

  void commit() throws SQLException {
    connection.commit();
  }

  @Override
  public void close() throws SQLException {
    try (connection) {
      connection.rollback();
      connection.setAutoCommit(wasAutoCommit);
    }
  }
}
