package io.okuri.examples.invoices;

import com.zaxxer.hikari.HikariDataSource;
import io.okuri.MessageQueue;
import io.okuri.Okuri;
import java.sql.Connection;
import java.sql.ResultSet;
import java.sql.SQLException;
import java.sql.Statement;
import javax.sql.DataSource;

/** Issues four invoices, rolls one of them back, and prints the balances once all are booked. */
public final class Main {
  private static final int PATIENCE_POLLS = 1200;
  private static final int POLL_MILLIS = 100;

  private Main() {}

  /** Takes a JDBC URL and a store URL, and the user and password from PGUSER and PGPASSWORD. */
  public static void main(String[] arguments) throws SQLException, InterruptedException {
    if (arguments.length != 2) {
      System.err.println(
          "usage: java -jar invoices.jar jdbc:postgresql://HOST/DATABASE ./DIRECTORY");
      System.exit(2);
    }
    try (HikariDataSource database = pool(arguments[0]);
        Okuri okuri = Okuri.open(arguments[1]);
        InvoiceService service = new InvoiceService(database, okuri)) {
      try (Connection transaction = database.getConnection()) {
        transaction.setAutoCommit(false);
        service.issue(transaction, "ada", 1200);
        service.issue(transaction, "grace", 500);
        transaction.commit();

        service.issue(transaction, "grace", 99_999);
        transaction.rollback();

        service.issue(transaction, "ada", 300);
        transaction.commit();
      }
      awaitBooked(service, okuri.queue(InvoiceService.QUEUE));
      printBalances(database);
    }
  }

  private static HikariDataSource pool(String url) {
    HikariDataSource pool = new HikariDataSource();
    pool.setJdbcUrl(url);
    pool.setUsername(System.getenv("PGUSER"));
    pool.setPassword(System.getenv("PGPASSWORD"));
    return pool;
  }

  private static void awaitBooked(InvoiceService service, MessageQueue invoices)
      throws SQLException, InterruptedException {
    for (int polls = 0; service.hasUnsent() || !invoices.stats().isEmpty(); polls++) {
      if (polls == PATIENCE_POLLS) {
        throw new IllegalStateException(
            "the invoices were not booked: " + invoices.admin().status());
      }
      Thread.sleep(POLL_MILLIS);
    }
  }

  private static void printBalances(DataSource database) throws SQLException {
    try (Connection connection = database.getConnection();
        Statement query = connection.createStatement();
        ResultSet balances =
            query.executeQuery("SELECT customer, cents FROM example_balances ORDER BY customer")) {
      while (balances.next()) {
        System.out.println(balances.getString(1) + " owes " + balances.getLong(2) + " cents");
      }
    }
  }
}
