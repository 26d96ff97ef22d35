package io.okuri.jdbc;

import static java.util.stream.Collectors.groupingBy;
import static org.assertj.core.api.Assertions.assertThat;

import io.okuri.Message;
import io.okuri.MessageQueue;
import io.okuri.Okuri;
import io.okuri.OkuriOptions;
import io.okuri.StoreException;
import java.sql.Connection;
import java.sql.PreparedStatement;
import java.sql.ResultSet;
import java.sql.SQLException;
import java.time.Duration;
import java.util.Collections;
import java.util.List;
import java.util.Map;
import java.util.concurrent.Callable;
import java.util.concurrent.CompletableFuture;
import java.util.concurrent.CountDownLatch;
import java.util.concurrent.ExecutorService;
import java.util.concurrent.Executors;
import java.util.concurrent.Future;
import java.util.concurrent.ThreadLocalRandom;
import java.util.concurrent.atomic.AtomicInteger;
import java.util.stream.IntStream;
import org.junit.jupiter.api.Test;

@SuppressWarnings("try")
class RelayOrderTest extends PostgresTestBase {
  @Test
  void aRowThatCommitsAfterHigherNumbersIsStillSent() throws SQLException {
    MessageQueue ledger = okuri.openOrCreate("ledger", FIFO);
    try (Connection slow = begin()) {
      outbox.enqueue(slow, "ledger", inGroup("g", "slow 1"));
      commit("ledger", inGroup("g", "quick"));
      outbox.enqueue(slow, "ledger", inGroup("g", "slow 2"));
      relay().drain();
      slow.commit();
    }
    commit("ledger", inGroup("g", "after both"));

    relay().drain();

    assertThat(take(ledger)).containsExactly("quick", "slow 1", "slow 2", "after both");
  }

  @Test
  void aGroupKeepsItsOrderAcrossBatches() throws SQLException {
    MessageQueue ledger = okuri.openOrCreate("ledger", FIFO);
    List<String> bodies = IntStream.range(0, 2500).mapToObj(Integer::toString).toList();
    commit("ledger", bodies.stream().map(body -> inGroup("g", body)).toArray(Message[]::new));

    assertThat(relay().drain()).isEqualTo(2500);

    assertThat(take(ledger)).isEqualTo(bodies);
  }

  @Test
  void aFailedRowHoldsBackItsOwnGroupAndNoOther() throws SQLException {
    commit("ledger", inGroup("a", "a1"));
    relay().drain();
    execute("UPDATE okuri_outbox SET retry_at = 'infinity'");
    MessageQueue ledger = okuri.openOrCreate("ledger", FIFO);
    commit("ledger", inGroup("a", "a2"), inGroup("b", "b1"));

    relay().drain();
    assertThat(take(ledger)).containsExactly("b1");

    execute("UPDATE okuri_outbox SET retry_at = now() WHERE failures > 0");
    relay().drain();
    assertThat(take(ledger)).containsExactly("a1", "a2");
  }

  @Test
  void retriesThatComeDueBackwardsAreSentForwards() throws SQLException {
    commit("ledger", inGroup("g", "1"), inGroup("g", "2"), inGroup("g", "3"));
    relay().drain();
    execute("UPDATE okuri_outbox SET retry_at = now() - seq * interval '1 minute'");
    MessageQueue ledger = okuri.openOrCreate("ledger", FIFO);

    relay().drain();

    assertThat(take(ledger)).containsExactly("1", "2", "3");
  }

  @Test
  void aFrozenRelayIsTakenOverAndDoesNoHarmWhenItWakes() throws Exception {
    MessageQueue ledger = okuri.openOrCreate("ledger", FIFO);
    commit("ledger", inGroup("g", "1"), inGroup("g", "2"));
    CountDownLatch frozen = new CountDownLatch(1);
    CompletableFuture<Void> thaw = new CompletableFuture<>();
    try (Okuri node =
            nodeThatFirst(
                () -> {
                  frozen.countDown();
                  thaw.join();
                });
        Relay stalled = relay(node).stallTimeout(Duration.ofSeconds(1)).start()) {
      frozen.await();
      commit("ledger", inGroup("g", "3"));
      try (Relay other = relay().start()) {
        await(() -> outbox.backlog().rows() == 0);
      } finally {
        thaw.complete(null);
      }

      commit("ledger", inGroup("g", "4"));
      await(() -> outbox.backlog().rows() == 0);
    }

    assertThat(take(ledger)).containsExactly("1", "2", "3", "4");
  }

  @Test
  void racingWritersThatLockTheirGroupArriveInCommitOrderThroughRacingRelays() throws Exception {
    MessageQueue ledger = okuri.openOrCreate("ledger", FIFO.withShards(2));
    execute("CREATE TABLE accounts AS SELECT generate_series(0, 4) AS id, 0 AS version");
    AtomicInteger writes = new AtomicInteger();
    ExecutorService writers = Executors.newCachedThreadPool();
    try (Okuri second = Okuri.open(bucket, OkuriOptions.defaults().withClock(clock));
        Okuri faulty =
            nodeThatFirst(
                () -> {
                  if (writes.incrementAndGet() == 1) {
                    throw new StoreException(StoreException.Kind.REJECTED, "not this time");
                  }
                });
        Relay one = relay().start();
        Relay two = relay(second).start();
        Relay three = relay(faulty).start()) {
      Callable<Void> writer =
          () -> {
            for (int i = 0; i < 100 || faults.isEmpty(); i++) {
              post(ThreadLocalRandom.current().nextInt(5), i % 5 != 0);
            }
            return null;
          };
      for (Future<Void> done : writers.invokeAll(Collections.nCopies(4, writer))) {
        done.get();
      }
      await(() -> outbox.backlog().rows() == 0);
    } finally {
      writers.shutdownNow();
    }

    Map<Character, List<String>> arrived =
        take(ledger).stream().collect(groupingBy(body -> body.charAt(0)));
    assertThat(arrived).hasSize(5);
    for (char account : arrived.keySet()) {
      assertThat(arrived.get(account))
          .isEqualTo(
              column(
                  "SELECT id || ':' || generate_series(1, version) FROM accounts WHERE id = "
                      + account));
    }
  }

  private void post(int account, boolean commit) throws SQLException {
    try (Connection connection = begin();
        PreparedStatement bump =
            connection.prepareStatement(
                "UPDATE accounts SET version = version + 1 WHERE id = ? RETURNING version")) {
      bump.setInt(1, account);
      try (ResultSet version = bump.executeQuery()) {
        version.next();
        outbox.enqueue(
            connection, "ledger", inGroup("account-" + account, account + ":" + version.getInt(1)));
      }
      if (commit) {
        connection.commit();
      } else {
        connection.rollback();
      }
    }
  }
}
