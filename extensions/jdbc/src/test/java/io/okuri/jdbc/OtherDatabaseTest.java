package io.okuri.jdbc;

import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import io.okuri.Message;
import io.okuri.MessageQueue;
import io.okuri.Okuri;
import io.okuri.OkuriOptions;
import io.okuri.QueuedMessage;
import io.okuri.local.MemoryStore;
import java.sql.Connection;
import java.sql.SQLException;
import java.time.Duration;
import java.util.List;
import org.assertj.core.api.ThrowableAssert.ThrowingCallable;
import org.h2.jdbcx.JdbcDataSource;
import org.junit.jupiter.api.Test;

final class OtherDatabaseTest {
  @Test
  void everyWayInSaysThatItIsForPostgresOnly() throws SQLException {
    JdbcDataSource database = new JdbcDataSource();
    database.setURL("jdbc:h2:mem:;MODE=MySQL");
    Outbox outbox = Outbox.in(database);
    Inbox inbox = Inbox.in(database);
    try (Connection connection = database.getConnection();
        Okuri okuri = Okuri.open(new MemoryStore(), OkuriOptions.defaults())) {
      connection.setAutoCommit(false);
      MessageQueue queue = okuri.openOrCreate("jobs");
      queue.send(Message.of("a"));
      QueuedMessage received = queue.receive(Duration.ofMinutes(1)).orElseThrow();

      assertThat(
              List.<ThrowingCallable>of(
                  outbox::createTable,
                  outbox::backlog,
                  () -> outbox.enqueue(connection, "jobs", Message.of("b")),
                  () -> outbox.relayTo(okuri).drain(),
                  inbox::createTable,
                  () -> inbox.record(connection, "ledger", received),
                  () -> inbox.prune(Duration.ofDays(1))))
          .allSatisfy(
              call ->
                  assertThatThrownBy(call)
                      .isInstanceOf(SQLException.class)
                      .hasMessageEndingWith("PostgreSQL only, and this database is H2"));
    }
  }
}
