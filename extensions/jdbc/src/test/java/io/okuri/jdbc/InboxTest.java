package io.okuri.jdbc;

import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatIllegalArgumentException;
import static org.assertj.core.api.Assertions.assertThatIllegalStateException;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import io.okuri.Message;
import io.okuri.MessageQueue;
import io.okuri.QueuedMessage;
import java.io.IOException;
import java.sql.Connection;
import java.sql.PreparedStatement;
import java.sql.SQLException;
import java.time.Duration;
import java.util.UUID;
import java.util.concurrent.FutureTask;
import org.junit.jupiter.api.BeforeEach;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.ValueSource;

class InboxTest extends PostgresTestBase {
  private final MessageQueue jobs = okuri.openOrCreate("jobs");
  private final Message event =
      Message.of("event").withAttribute(Outbox.ID_ATTRIBUTE, UUID.randomUUID().toString());

  @BeforeEach
  void createEffects() throws SQLException {
    execute("CREATE TABLE effects (what text)");
  }

  @Test
  void twoMessagesFromOneRowHaveOneEffectForEachConsumer() throws SQLException {
    jobs.send(event);
    jobs.send(event);
    work("ledger", InboxTest::write);
    assertThat(effects()).isEqualTo(1);

    jobs.send(event);
    work("audit", InboxTest::write);
    assertThat(effects()).isEqualTo(2);
    assertThat(jobs.stats().deadLetters()).isZero();
  }

  @Test
  void aMessageFromNoOutboxGoesByItsOwnId() throws SQLException {
    jobs.send(Message.of("a"));
    jobs.send(Message.of("a"));
    try (Connection diedBeforeItsAck = begin()) {
      inbox.record(diedBeforeItsAck, "ledger", jobs.peek().findFirst().orElseThrow());
      diedBeforeItsAck.commit();
    }

    work("ledger", InboxTest::write);

    assertThat(effects()).isEqualTo(1);
  }

  @Test
  void workThatThrowsLeavesNothingAndIsRetried() throws SQLException {
    assertSecondAttemptCountsAfter(
        (connection, message) -> {
          throw new IOException("not yet");
        });
  }

  @Test
  void workThatSwallowsAnSqlErrorIsNotAcked() throws SQLException {
    assertSecondAttemptCountsAfter(
        (connection, message) ->
            assertThatThrownBy(() -> execute(connection, "SELECT 1 / 0"))
                .isInstanceOf(SQLException.class));
  }

  @Test
  void workThatRollsBackIsNotAcked() throws SQLException {
    assertSecondAttemptCountsAfter((connection, message) -> connection.rollback());
  }

  @ParameterizedTest
  @ValueSource(booleans = {true, false})
  void aRivalWaitsToSeeWhetherTheFirstCommits(boolean commits) throws Exception {
    jobs.send(event);
    QueuedMessage message = jobs.peek().findFirst().orElseThrow();
    try (Connection first = begin();
        Connection second = begin()) {
      assertThat(inbox.record(first, "ledger", message)).isTrue();
      FutureTask<Boolean> rival = new FutureTask<>(() -> inbox.record(second, "ledger", message));
      new Thread(rival).start();
      await(this::someoneIsBlocked);

      if (commits) {
        first.commit();
      } else {
        first.rollback();
      }

      assertThat(rival.get()).isEqualTo(!commits);
    }
  }

  @Test
  void messagesThatInheritAnEventsAttributesAreEventsOfTheirOwn() throws SQLException {
    Message parent = OutboxRow.identify(Message.of("parent"), UUID.randomUUID());
    jobs.send(Message.of("line 1").withAttributes(parent.attributes()));
    jobs.send(Message.of("line 2").withAttributes(parent.attributes()));

    work("ledger", InboxTest::write);

    assertThat(effects()).isEqualTo(2);
  }

  @Test
  void aGarbledIdIsADeadLetter() throws SQLException {
    jobs.send(event.withAttribute(Outbox.ID_ATTRIBUTE, "1-2-3-4-5"));

    work("ledger", InboxTest::write);

    assertThat(effects()).isZero();
    assertThat(
            okuri
                .queue("jobs-dlq")
                .peek()
                .findFirst()
                .orElseThrow()
                .deadLetter()
                .orElseThrow()
                .error())
        .contains("no UUID");
  }

  @Test
  void pruningForgetsOnlyWhatIsOld() throws SQLException {
    jobs.send(event);
    work("ledger", InboxTest::write);
    execute(
        """
        INSERT INTO okuri_inbox
        SELECT 'ledger', gen_random_uuid(), now() - interval '8 days' FROM generate_series(1, 10001)
        """);

    assertThat(inbox.prune(Duration.ofDays(7))).isEqualTo(10_001);

    jobs.send(event);
    work("ledger", InboxTest::write);
    assertThat(effects()).isEqualTo(1);
  }

  @Test
  void misuseIsRefused() throws SQLException {
    jobs.send(event);
    QueuedMessage message = jobs.peek().findFirst().orElseThrow();

    assertThatIllegalArgumentException()
        .isThrownBy(() -> inbox.handler("", InboxTest::write))
        .withMessageContaining("consumer name");
    assertThatIllegalArgumentException()
        .isThrownBy(() -> inbox.prune(Duration.ZERO))
        .withMessageContaining("more than 0");
    try (Connection connection = database.getConnection()) {
      assertThatIllegalStateException()
          .isThrownBy(() -> inbox.record(connection, "ledger", message))
          .withMessageContaining("auto-commit");
    }
  }

  private void assertSecondAttemptCountsAfter(Inbox.Work mishap) throws SQLException {
    jobs.send(event);

    work(
        "ledger",
        (connection, message) -> {
          write(connection, message);
          if (message.attempt() == 1) {
            mishap.run(connection, message);
          }
        });

    assertThat(column("SELECT what FROM effects")).containsExactly("attempt 2");
  }

  private void work(String consumer, Inbox.Work work) {
    jobs.worker(inbox.handler(consumer, work))
        .concurrency(2)
        .backoff(Duration.ZERO, Duration.ZERO)
        .untilEmpty()
        .run();
  }

  private long effects() throws SQLException {
    return number("SELECT count(*) FROM effects");
  }

  private static void write(Connection connection, QueuedMessage message) throws SQLException {
    try (PreparedStatement insert = connection.prepareStatement("INSERT INTO effects VALUES (?)")) {
      insert.setString(1, "attempt " + message.attempt());
      insert.executeUpdate();
    }
  }
}
