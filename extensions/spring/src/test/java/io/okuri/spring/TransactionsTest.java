package io.okuri.spring;

import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;
import static org.awaitility.Awaitility.await;

import io.okuri.Job;
import io.okuri.JobChange;
import io.okuri.JobStatus.State;
import io.okuri.QueueNotFoundException;
import io.okuri.fixtures.postgres.PostgresDatabase;
import io.okuri.fixtures.postgres.PostgresExtension;
import io.okuri.jdbc.Outbox;
import java.io.IOException;
import java.time.Duration;
import java.util.List;
import java.util.UUID;
import org.junit.jupiter.api.BeforeEach;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.extension.ExtendWith;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;
import org.springframework.context.ConfigurableApplicationContext;
import org.springframework.dao.DataAccessException;
import org.springframework.jdbc.core.JdbcTemplate;
import org.springframework.orm.jpa.JpaTransactionManager;
import org.springframework.transaction.annotation.Transactional;
import org.springframework.transaction.support.TransactionSynchronization;
import org.springframework.transaction.support.TransactionSynchronizationManager;
import org.springframework.transaction.support.TransactionTemplate;

/** With a real PostgreSQL. */
@ExtendWith(PostgresExtension.class)
class TransactionsTest extends Applications {
  private static final String NO_JPA =
      "spring.autoconfigure.exclude=org.springframework.boot.autoconfigure.orm.jpa.HibernateJpaAutoConfiguration,"
          + "org.springframework.boot.hibernate.autoconfigure.HibernateJpaAutoConfiguration";

  private JdbcTemplate jdbc;
  private TransactionTemplate transactions;

  @BeforeEach
  void useDatabase(PostgresDatabase database) {
    properties.remove(NO_DATABASE);
    properties.add(NO_JPA);
    properties.addAll(
        List.of(
            "spring.datasource.url=" + database.jdbcUrl(),
            "spring.datasource.username=" + database.user(),
            "spring.datasource.password=" + database.password(),
            "spring.data.jpa.repositories.enabled=false",
            "okuri.queues.q.keep=1h",
            "okuri.worker.backoff=1ms"));
  }

  @Override
  ConfigurableApplicationContext start(Object... parts) {
    ConfigurableApplicationContext application = super.start(parts);
    jdbc = application.getBean(JdbcTemplate.class);
    transactions = application.getBean(TransactionTemplate.class);
    jdbc.execute("CREATE TABLE IF NOT EXISTS booked (n int UNIQUE DEFERRABLE INITIALLY DEFERRED)");
    return application;
  }

  static class Books {
    private final JdbcTemplate jdbc;

    Books(JdbcTemplate jdbc) {
      this.jdbc = jdbc;
    }

    @Transactional
    @OkuriWorker(queue = "q")
    void book(int number, Job job) {
      jdbc.update("INSERT INTO booked VALUES (?)", number);
      if (job.attempt() == 1) {
        jdbc.update("INSERT INTO booked VALUES (?)", number); // Only the commit objects.
      }
    }
  }

  @Test
  void aTransactionalMethodCommitsBeforeTheAck() {
    start(Books.class);

    assertThat(finished("q", okuri.send("q", 7).id()).attempts()).isEqualTo(2);
    assertThat(booked()).containsExactly(7);
  }

  static class Final {
    @Transactional
    void proxied() {}

    @OkuriWorker(queue = "q")
    final void bad() {}
  }

  @Test
  void aMethodThatItsProxyCannotRunFailsTheStartUp() {
    assertThat(failureOf(Final.class)).contains("Final.bad: it is final");
  }

  @Test
  void aSendCommitsOrRollsBackWithItsTransactionAndKeepsItsId() {
    properties.add("okuri.outbox.enabled=true");
    start("okuri.outbox.relay=false");
    UUID rolledBack =
        transactions.execute(
            transaction -> {
              transaction.setRollbackOnly();
              return okuri.send("q", 1).id();
            });
    UUID committed = transactions.execute(t -> okuri.send("q", 2, m -> m.withTenant("a")).id());

    assertThat(okuri.job("q", rolledBack)).isEmpty();
    assertThat(okuri.job("q", committed).orElseThrow().state()).isEqualTo(State.QUEUED);
    assertThat(okuri.awaitJob("q", committed, Duration.ofMillis(300)).join()).isPresent();
    assertThat(okuri.queue("q").stats().isEmpty()).isTrue();
    assertThatThrownBy(() -> transactions.execute(t -> okuri.send("typo", 3)))
        .isInstanceOf(QueueNotFoundException.class);

    var waiting = okuri.awaitJob("q", committed, PATIENCE);
    start(Books.class);
    assertThat(waiting.join().orElseThrow().state()).isEqualTo(State.SUCCEEDED);
    assertThat(booked()).containsExactly(2);
  }

  @ParameterizedTest(name = "JPA {0}, auto-commit {1}")
  @CsvSource({"false, true", "false, false", "true, true", "true, false"})
  void aSendFromEachPhaseOfATransactionArrivesUnlessItIsRolledBack(
      boolean jpa, boolean autoCommit) {
    if (jpa) {
      properties.remove(NO_JPA);
    }
    start("okuri.outbox.enabled=true", "spring.datasource.hikari.auto-commit=" + autoCommit);
    assertThat(transactions.getTransactionManager() instanceof JpaTransactionManager)
        .isEqualTo(jpa);
    TransactionSynchronization callbacks =
        new TransactionSynchronization() {
          @Override
          public void beforeCommit(boolean readOnly) {
            okuri.send("q", "before");
          }

          @Override
          public void afterCommit() {
            okuri.send("q", "after");
          }

          @Override
          public void afterCompletion(int status) {
            okuri.send("q", "last");
          }
        };

    transactions.executeWithoutResult(
        transaction -> {
          okuri.send("q", "rolled back");
          transaction.setRollbackOnly();
        });
    transactions.executeWithoutResult(
        transaction -> {
          UUID id = okuri.send("q", "inside").id();
          assertThatThrownBy(() -> okuri.cancel("q", id))
              .hasMessageContaining("still in the outbox");
          TransactionSynchronizationManager.registerSynchronization(callbacks);
        });
    transactions.setReadOnly(true);
    transactions.executeWithoutResult(transaction -> okuri.send("q", "read-only"));

    await().atMost(PATIENCE).until(() -> okuri.queue("q").stats().ready() >= 5);
    assertThat(okuri.queue("q").peek().map(message -> message.text()))
        .containsExactlyInAnyOrder("inside", "before", "after", "last", "read-only");
  }

  @Test
  void aJobIsCancelledStraightAfterItsCommit() {
    start("okuri.outbox.enabled=true");

    UUID id = transactions.execute(t -> okuri.send("q", 1).id());

    assertThat(okuri.cancel("q", id).outcome()).isEqualTo(JobChange.Outcome.CANCELLED);
  }

  static class BooksOnce {
    private final JdbcTemplate jdbc;

    BooksOnce(JdbcTemplate jdbc) {
      this.jdbc = jdbc;
    }

    @OkuriWorker(queue = "q", inbox = "ledger")
    void book(int number, Job job) throws IOException {
      jdbc.update("INSERT INTO booked VALUES (?)", number);
      if (job.attempt() == 1) {
        throw new IOException("a checked exception");
      } else if (job.attempt() == 2) {
        job.fail(new IllegalStateException("a failure that is not thrown"));
      } else if (job.attempt() == 3) {
        assertThatThrownBy(() -> jdbc.execute("SELECT 1 / 0"))
            .isInstanceOf(DataAccessException.class);
      }
    }
  }

  @Test
  void anInboxRollsBackEveryKindOfFailureAndSkipsARepeat() {
    start(BooksOnce.class);
    String event = UUID.randomUUID().toString();

    for (int attempts : List.of(4, 1)) {
      UUID id = okuri.send("q", 7, m -> m.withAttribute(Outbox.ID_ATTRIBUTE, event)).id();
      assertThat(finished("q", id).state()).isEqualTo(State.SUCCEEDED);
      assertThat(finished("q", id).attempts()).isEqualTo(attempts);
    }
    assertThat(booked()).containsExactly(7);
  }

  private List<Integer> booked() {
    return jdbc.queryForList("SELECT n FROM booked", Integer.class);
  }
}
