package io.okuri.jdbc;

import com.zaxxer.hikari.HikariDataSource;
import io.okuri.Delivery;
import io.okuri.Message;
import io.okuri.MessageQueue;
import io.okuri.Okuri;
import io.okuri.OkuriException;
import io.okuri.OkuriListener;
import io.okuri.OkuriOptions;
import io.okuri.QueueName;
import io.okuri.QueueOptions;
import io.okuri.ReceiveOptions;
import io.okuri.fixtures.postgres.PostgresDatabase;
import io.okuri.fixtures.postgres.PostgresExtension;
import io.okuri.local.ManualClock;
import io.okuri.local.MemoryStore;
import io.okuri.spi.ConditionalObjectStore;
import java.lang.reflect.Proxy;
import java.sql.Connection;
import java.sql.ResultSet;
import java.sql.SQLException;
import java.sql.Statement;
import java.time.Duration;
import java.util.ArrayList;
import java.util.List;
import java.util.UUID;
import java.util.concurrent.Callable;
import java.util.concurrent.CopyOnWriteArrayList;
import org.awaitility.Awaitility;
import org.junit.jupiter.api.AfterEach;
import org.junit.jupiter.api.BeforeEach;
import org.junit.jupiter.api.Timeout;
import org.junit.jupiter.api.extension.ExtendWith;

/** Gives each test a database with an outbox and an inbox, and a node on a store of its own. */
@ExtendWith(PostgresExtension.class)
@Timeout(600)
abstract class PostgresTestBase {
  static final QueueOptions FIFO = QueueOptions.none().withFifo(true);

  final ManualClock clock = new ManualClock();
  final MemoryStore bucket = new MemoryStore();
  final Okuri okuri = Okuri.open(bucket, OkuriOptions.defaults().withClock(clock));
  final HikariDataSource database = new HikariDataSource();
  final Outbox outbox = Outbox.in(database);
  final Inbox inbox = Inbox.in(database);

  /** What relays have reported, each after its queue's name. */
  final List<String> faults = new CopyOnWriteArrayList<>();

  PostgresDatabase postgres;

  @BeforeEach
  final void connect(PostgresDatabase postgres) throws SQLException {
    this.postgres = postgres;
    database.setJdbcUrl(postgres.jdbcUrl());
    database.setUsername(postgres.user());
    database.setPassword(postgres.password());
    database.setMinimumIdle(0);
    database.setMaximumPoolSize(16);
    outbox.createTable();
    inbox.createTable();
  }

  @AfterEach
  final void disconnect() {
    okuri.close();
    database.close();
  }

  final Relay.Builder relay() {
    return relay(okuri);
  }

  final Relay.Builder relay(Okuri node) {
    return outbox
        .relayTo(node)
        .pollInterval(Duration.ofMillis(10))
        .listener(
            new OkuriListener() {
              @Override
              public void onFault(QueueName queue, OkuriException fault) {
                faults.add(queue + ": " + fault.getMessage());
              }
            });
  }

  /** Another node on the same bucket, which runs {@code action} before each manifest it writes. */
  final Okuri nodeThatFirst(Runnable action) {
    ConditionalObjectStore store =
        (ConditionalObjectStore)
            Proxy.newProxyInstance(
                getClass().getClassLoader(),
                new Class<?>[] {ConditionalObjectStore.class},
                (proxy, method, arguments) -> {
                  if (method.getName().equals("replace")) {
                    action.run();
                  }
                  return method.invoke(bucket, arguments);
                });
    return Okuri.open(
        store, OkuriOptions.defaults().withClock(clock).withTimeout(Duration.ofMinutes(5)));
  }

  final Connection begin() throws SQLException {
    Connection connection = database.getConnection();
    connection.setAutoCommit(false);
    return connection;
  }

  /** Enqueues the messages in one transaction, and gives their rows' ids. */
  final List<UUID> commit(String queue, Message... messages) throws SQLException {
    try (Connection connection = begin()) {
      List<UUID> ids = new ArrayList<>();
      for (Message message : messages) {
        ids.add(outbox.enqueue(connection, queue, message));
      }
      connection.commit();
      return ids;
    }
  }

  final void execute(String sql) throws SQLException {
    try (Connection connection = database.getConnection()) {
      execute(connection, sql);
    }
  }

  static void execute(Connection connection, String sql) throws SQLException {
    try (Statement statement = connection.createStatement()) {
      statement.execute(sql);
    }
  }

  /** The first column of a query, as text. */
  final List<String> column(String sql) throws SQLException {
    try (Connection connection = database.getConnection();
        Statement statement = connection.createStatement();
        ResultSet result = statement.executeQuery(sql)) {
      List<String> values = new ArrayList<>();
      while (result.next()) {
        values.add(result.getString(1));
      }
      return values;
    }
  }

  final long number(String sql) throws SQLException {
    return Long.parseLong(column(sql).get(0));
  }

  /** Whether some session of this database is waiting for a lock. */
  final boolean someoneIsBlocked() throws SQLException {
    return number(
            "SELECT count(*) FROM pg_stat_activity WHERE datname = current_database() AND wait_event_type = 'Lock'")
        > 0;
  }

  /** Receives and acks all that is ready, and gives the bodies. */
  static List<String> take(MessageQueue queue) {
    List<String> bodies = new ArrayList<>();
    while (true) {
      List<Delivery> some = queue.receive(ReceiveOptions.upTo(10_000));
      if (some.isEmpty()) {
        return bodies;
      }
      some.forEach(delivery -> bodies.add(delivery.text()));
      queue.ackAll(some.stream().map(Delivery::receipt).toList());
    }
  }

  static Message inGroup(String group, String body) {
    return Message.of(body).withGroup(group);
  }

  static void await(Callable<Boolean> condition) {
    Awaitility.await()
        .atMost(Duration.ofMinutes(3))
        .pollInterval(Duration.ofMillis(20))
        .until(condition);
  }
}
