package io.okuri.jdbc;

import static io.okuri.jdbc.KillableProcess.Role.RELAY;
import static io.okuri.jdbc.KillableProcess.Role.WORKER;
import static org.assertj.core.api.Assertions.assertThat;

import io.okuri.Message;
import io.okuri.MessageQueue;
import io.okuri.Okuri;
import io.okuri.QueueOptions;
import java.io.IOException;
import java.nio.file.Path;
import java.sql.Connection;
import java.sql.SQLException;
import java.time.Duration;
import java.util.ArrayList;
import java.util.List;
import java.util.concurrent.FutureTask;
import java.util.concurrent.ThreadLocalRandom;
import org.junit.jupiter.api.AfterEach;
import org.junit.jupiter.api.BeforeEach;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.Timeout;
import org.junit.jupiter.api.condition.DisabledOnOs;
import org.junit.jupiter.api.condition.OS;
import org.junit.jupiter.api.io.TempDir;

/**
 * Two relays and two workers, as real processes on a directory store, under {@code kill -9}. No
 * table here has a unique key that could hide a second effect. {@code -Dokuri.kills=N} runs longer.
 */
@DisabledOnOs(OS.WINDOWS)
class CrashTest extends PostgresTestBase {
  private static final int KILLS = Integer.getInteger("okuri.kills", 6);
  private static final int GROUPS = 16;
  private static final int MAX_OUTSTANDING = 100;
  private static final Duration DEDUP_WINDOW = Duration.ofSeconds(1);

  private final List<KillableProcess> children = new ArrayList<>();
  @TempDir Path store;
  private volatile boolean writing = true;

  @BeforeEach
  void createTables() throws SQLException {
    execute("CREATE TABLE orders (n integer)");
    execute("CREATE TABLE deliveries (queue text, n integer, message_id uuid)");
    execute("CREATE TABLE effects (turn serial, queue text, n integer, message_id uuid)");
  }

  @AfterEach
  void endProcesses() {
    writing = false;
    children.forEach(child -> child.process().destroyForcibly().onExit().join());
  }

  @Test
  @Timeout(3600)
  void everyCommittedRowHasItsEffectOnceAndNoOtherHasAny() throws Exception {
    QueueOptions options =
        QueueOptions.none()
            .withDedupWindow(DEDUP_WINDOW)
            .withVisibility(Duration.ofSeconds(1))
            .withUnlimitedAttempts();
    int attempted;
    try (Okuri node = Okuri.open(store.toString())) {
      MessageQueue ledger = node.openOrCreate("ledger", options.withFifo(true));
      MessageQueue mail = node.openOrCreate("mail", options);
      FutureTask<Integer> writer = new FutureTask<>(this::placeOrders);
      new Thread(writer).start();

      start(WORKER, WORKER);
      killARelayAfterItsSendAndStayDown();
      start(RELAY, RELAY);
      for (int kills = 0; kills < KILLS || redeliveries() == 0; kills++) {
        killOneAtRandom(kills % 2 == 0 ? WORKER : RELAY);
      }

      writing = false;
      attempted = writer.get();
      await(
          () -> outbox.backlog().rows() == 0 && ledger.stats().isEmpty() && mail.stats().isEmpty());
    }

    List<String> committed = column("SELECT n FROM orders ORDER BY n");
    assertThat(committed).isNotEmpty().hasSizeLessThan(attempted);
    assertThat(column("SELECT n FROM effects WHERE queue = 'mail' ORDER BY n"))
        .isEqualTo(committed);
    assertThat(
            column(
                "SELECT n FROM effects WHERE queue = 'ledger' ORDER BY n % " + GROUPS + ", turn"))
        .as("each group's effects, in the order in which they happened")
        .isEqualTo(column("SELECT n FROM orders ORDER BY n % " + GROUPS + ", n"));
    long secondMessages =
        number("SELECT count(DISTINCT message_id) FROM deliveries") - 2L * committed.size();
    assertThat(secondMessages).as("rows that were sent again past the dedup window").isPositive();
    System.out.printf(
        "%d of %d transactions committed. The inbox saw %d second messages and %d redeliveries%n",
        committed.size(), attempted, secondMessages, redeliveries());
  }

  /** Rolls back about one order in four, and says how many it began. */
  private int placeOrders() throws SQLException {
    int n = 0;
    try (Connection connection = begin()) {
      for (; writing; n++) {
        await(() -> !writing || outstanding() < MAX_OUTSTANDING);
        execute(connection, "INSERT INTO orders VALUES (" + n + ")");
        Message message = Message.of(Integer.toString(n));
        outbox.enqueue(connection, "ledger", message.withGroup("group-" + n % GROUPS));
        outbox.enqueue(connection, "mail", message);
        if (ThreadLocalRandom.current().nextInt(4) == 0) {
          connection.rollback();
        } else {
          connection.commit();
        }
      }
    }
    return n;
  }

  /** Row locks stop the relay at its delete, which is the worst moment for it to die. */
  private void killARelayAfterItsSendAndStayDown() throws Exception {
    await(() -> outbox.backlog().rows() >= 20);
    try (Connection blocker = begin()) {
      execute(blocker, "SELECT FROM okuri_outbox FOR UPDATE");
      start(RELAY);
      await(
          () ->
              number(
                      "SELECT count(*) FROM pg_stat_activity WHERE datname = current_database() AND wait_event_type = 'Lock' AND query LIKE 'DELETE%'")
                  > 0);
      kill(children.get(children.size() - 1));
      blocker.rollback();
    }
    Thread.sleep(DEDUP_WINDOW.multipliedBy(2).toMillis());
  }

  private void killOneAtRandom(KillableProcess.Role role) throws IOException, InterruptedException {
    ThreadLocalRandom random = ThreadLocalRandom.current();
    Thread.sleep(random.nextInt(500));
    List<KillableProcess> candidates =
        children.stream().filter(child -> child.role() == role).toList();
    kill(candidates.get(random.nextInt(candidates.size())));
    start(role);
  }

  private void kill(KillableProcess child) throws InterruptedException {
    children.remove(child);
    child.kill();
  }

  private void start(KillableProcess.Role... roles) throws IOException {
    int first = children.size();
    for (KillableProcess.Role role : roles) {
      children.add(KillableProcess.start(role, postgres, store));
    }
    for (KillableProcess child : children.subList(first, children.size())) {
      child.awaitRunning();
    }
  }

  /** The effects that are still to come. Bounding them keeps the last drain short. */
  private long outstanding() throws SQLException {
    return number("SELECT 2 * (SELECT count(*) FROM orders) - (SELECT count(*) FROM effects)");
  }

  private long redeliveries() throws SQLException {
    return number("SELECT count(*) - count(DISTINCT message_id) FROM deliveries");
  }
}
