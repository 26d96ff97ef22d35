package io.okuri.jdbc;

import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatIllegalArgumentException;

import io.okuri.Message;
import io.okuri.MessageQueue;
import io.okuri.Okuri;
import io.okuri.OkuriException;
import io.okuri.OkuriListener;
import io.okuri.QueueName;
import java.sql.Connection;
import java.sql.SQLException;
import java.time.Duration;
import java.util.Collections;
import java.util.List;
import java.util.UUID;
import java.util.concurrent.CompletableFuture;
import java.util.concurrent.CountDownLatch;
import org.junit.jupiter.api.Test;

@SuppressWarnings("try")
class RelayFaultsTest extends PostgresTestBase {
  @Test
  void aMissingQueueIsReportedBlocksNothingAndLosesNothing() throws SQLException {
    MessageQueue jobs = okuri.openOrCreate("jobs");
    UUID id = commit("absent", Message.of("a secret")).get(0);
    commit("jobs", Message.of("unrelated"));

    try (Relay relay = relay().start()) {
      await(() -> !faults.isEmpty() && outbox.backlog().rows() == 1);
      assertThat(take(jobs)).containsExactly("unrelated");
      assertThat(faults.get(0))
          .isEqualTo(
              "absent: cannot send 1 of the rows in okuri_outbox, starting with %s: there is no queue named absent",
              id);
      assertThat(column("SELECT error FROM okuri_outbox"))
          .containsExactly("there is no queue named absent");
      assertThat(outbox.backlog().failing()).isEqualTo(1);

      MessageQueue absent = okuri.openOrCreate("absent");
      await(() -> outbox.backlog().rows() == 0);
      assertThat(take(absent)).containsExactly("a secret");
    }
  }

  @Test
  void batchesOfRowsWithNoGroupDoNotHoldUpAFifoQueueAndCanBeMended() throws SQLException {
    MessageQueue ledger = okuri.openOrCreate("ledger", FIFO);
    commit("ledger", Collections.nCopies(2100, Message.of("no group")).toArray(Message[]::new));
    commit("ledger", inGroup("g", "good"));

    assertThat(relay().drain()).isEqualTo(1);

    assertThat(take(ledger)).containsExactly("good");
    assertThat(outbox.backlog().failing()).isEqualTo(2100);
    assertThat(faults).isNotEmpty().allMatch(fault -> fault.endsWith("a message needs a group"));

    execute("UPDATE okuri_outbox SET message_group = 'mended', retry_at = now()");
    assertThat(relay().drain()).isEqualTo(2100);
  }

  @Test
  void aGroupForAPlainQueueFailsAlone() throws SQLException {
    MessageQueue jobs = okuri.openOrCreate("jobs");
    commit("jobs", Message.of("1"), inGroup("g", "x"), inGroup("g", "y"), Message.of("2"));

    relay().drain();

    assertThat(take(jobs)).containsExactly("1", "2");
    assertThat(faults.get(0)).contains("cannot send 2 of", "not a FIFO queue");
  }

  @Test
  void rowsThatWereEditedBadlyFailAlone() throws SQLException {
    MessageQueue jobs = okuri.openOrCreate("jobs");
    commit("jobs", Message.of("1"), Message.of("2"), Message.of("3"), Message.of("4"));
    execute("UPDATE okuri_outbox SET attributes = '{odd}' WHERE seq = 1");
    execute("UPDATE okuri_outbox SET queue = 'no good' WHERE seq = 2");
    execute("UPDATE okuri_outbox SET delay_millis = -1 WHERE seq = 3");

    relay().drain();

    assertThat(take(jobs)).containsExactly("4");
    assertThat(column("SELECT error FROM okuri_outbox ORDER BY seq"))
        .satisfiesExactly(
            error -> assertThat(error).contains("not pairs"),
            error -> assertThat(error).contains("bad queue name"),
            error -> assertThat(error).contains("the delay must be"));
  }

  @Test
  void theWaitDoublesUpToItsCap() throws SQLException {
    commit("absent", Message.of("1"), Message.of("2"), Message.of("3"));
    execute("UPDATE okuri_outbox SET failures = (ARRAY[3, 4, 1000])[seq]");

    String before = column("SELECT clock_timestamp()").get(0);
    relay().drain();

    assertThat(
            column(
                """
                SELECT retry_at - (ARRAY[8, 16, 32])[seq] * interval '1 second' BETWEEN '%s' AND now()
                FROM okuri_outbox
                """
                    .formatted(before)))
        .containsExactly("t", "t", "t");
  }

  @Test
  void aListenerThatThrowsStopsNothing() throws SQLException {
    okuri.openOrCreate("jobs");
    commit("absent", Message.of("a"));
    commit("jobs", Message.of("b"));
    OkuriListener broken =
        new OkuriListener() {
          @Override
          public void onFault(QueueName queue, OkuriException fault) {
            throw new IllegalStateException("broken on purpose");
          }
        };

    assertThat(relay().listener(broken).drain()).isEqualTo(1);
  }

  @Test
  void aRelayFollowsAQueueThatIsCreatedAgain() throws SQLException {
    MessageQueue old = okuri.openOrCreate("jobs");
    try (Relay relay = relay().start()) {
      commit("jobs", Message.of("old"));
      await(() -> outbox.backlog().rows() == 0);
      old.admin().delete();
      MessageQueue again = okuri.openOrCreate("jobs");

      commit("jobs", Message.of("new"));
      await(() -> outbox.backlog().rows() == 0);

      assertThat(take(again)).containsExactly("new");
    }
  }

  @Test
  void aConnectionLostBetweenSendAndDeleteSendsNothingTwice() throws SQLException {
    MessageQueue jobs = okuri.openOrCreate("jobs");
    commit("jobs", Message.of("a"));
    try (Connection blocker = begin()) {
      execute(blocker, "SELECT FROM okuri_outbox FOR UPDATE");
      try (Relay relay = relay().start()) {
        await(this::someoneIsBlocked);
        assertThat(take(jobs)).containsExactly("a");

        execute(
            "SELECT pg_terminate_backend(pid, 60000) FROM pg_stat_activity WHERE datname = current_database() AND wait_event_type = 'Lock'");
        blocker.rollback();
        await(() -> outbox.backlog().rows() == 0);
      }
    }

    assertThat(take(jobs)).isEmpty();
  }

  @Test
  void aSecondRelayPassesOverABusyQueueAndServesTheOthers() throws Exception {
    okuri.openOrCreate("busy");
    MessageQueue idle = okuri.openOrCreate("idle");
    commit("busy", Message.of("a"));
    CountDownLatch sending = new CountDownLatch(1);
    CompletableFuture<Void> proceed = new CompletableFuture<>();
    try (Okuri slow =
            nodeThatFirst(
                () -> {
                  sending.countDown();
                  proceed.join();
                });
        Relay first = relay(slow).start()) {
      sending.await();
      commit("idle", Message.of("b"));
      try {
        assertThat(relay().drain()).isEqualTo(1);
      } finally {
        proceed.complete(null);
      }
    }

    assertThat(take(idle)).containsExactly("b");
    assertThat(outbox.backlog().rows()).as("closing finished the batch in hand").isZero();
    assertThat(Thread.getAllStackTraces().keySet())
        .noneMatch(thread -> thread.getName().startsWith("okuri-relay"));
  }

  @Test
  void aBatchIsBoundedInBytesButTakesTheLargestMessage() throws SQLException {
    MessageQueue jobs = okuri.openOrCreate("jobs");
    Message large = Message.of(new byte[3 << 20]);
    commit("jobs", large, large, large, Message.of(new byte[Message.MAX_BODY_BYTES]));

    try (Connection connection = begin()) {
      List<OutboxRow> batch =
          new OutboxTable(new TableName("okuri_outbox")).due(connection, "jobs");
      assertThat(batch).extracting(OutboxRow::seq).containsExactly(1L, 2L, 3L);
    }
    relay().drain();
    assertThat(jobs.stats().ready()).isEqualTo(4);
  }

  @Test
  void badSettingsAreRefusedAtOnce() {
    assertThatIllegalArgumentException()
        .isThrownBy(() -> relay().pollInterval(Duration.ZERO))
        .withMessage("the poll interval must be from 1ms to 1d");
    assertThatIllegalArgumentException()
        .isThrownBy(() -> relay().stallTimeout(Duration.ofDays(2)))
        .withMessage("the stall timeout must be from 1s to 1d");
  }
}
