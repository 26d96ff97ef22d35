package io.okuri.jdbc;

import static java.util.function.Function.identity;
import static java.util.stream.Collectors.toMap;
import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatIllegalArgumentException;
import static org.assertj.core.api.Assertions.assertThatIllegalStateException;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import io.okuri.Delivery;
import io.okuri.Message;
import io.okuri.MessageQueue;
import io.okuri.QueueOptions;
import io.okuri.QueuedMessage;
import java.sql.Connection;
import java.sql.SQLException;
import java.time.Duration;
import java.time.Instant;
import java.util.Collections;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.Random;
import java.util.UUID;
import java.util.concurrent.Callable;
import java.util.concurrent.CyclicBarrier;
import java.util.concurrent.ExecutorService;
import java.util.concurrent.Executors;
import java.util.concurrent.Future;
import java.util.stream.IntStream;
import org.junit.jupiter.api.Test;

class OutboxTest extends PostgresTestBase {
  @Test
  void onlyACommittedRowIsSent() throws SQLException {
    MessageQueue jobs = okuri.openOrCreate("jobs");
    try (Connection connection = begin()) {
      outbox.enqueue(connection, "jobs", Message.of("rolled back"));
      connection.rollback();
      outbox.enqueue(connection, "jobs", Message.of("committed"));
      assertThat(relay().drain()).isZero();
      connection.commit();
    }

    assertThat(relay().drain()).isEqualTo(1);

    assertThat(take(jobs)).containsExactly("committed");
    assertThat(outbox.backlog()).isEqualTo(new Outbox.Backlog(0, 0, Optional.empty()));
  }

  @Test
  void aMessageArrivesAsItWasWithItsRowsIdAsKeyAndAttribute() throws SQLException {
    MessageQueue ledger = okuri.openOrCreate("ledger", FIFO);
    byte[] body = new byte[70_000];
    new Random(1).nextBytes(body);
    String awkward = "'); DROP TABLE okuri_outbox; -- {table} \\\"送り😀\n";
    Message message =
        Message.of(body).withGroup(awkward).withAttributes(Map.of(awkward, "NULL", "empty", ""));

    UUID id = commit("ledger", message).get(0);
    relay().drain();

    Delivery delivery = ledger.receive(Duration.ZERO).orElseThrow();
    assertThat(delivery.body()).isEqualTo(body);
    assertThat(delivery.group()).contains(awkward);
    assertThat(delivery.attributes())
        .containsAllEntriesOf(
            Map.of(awkward, "NULL", "empty", "", Outbox.ID_ATTRIBUTE, id.toString()))
        .containsKey(OutboxRow.BODY_ATTRIBUTE)
        .hasSize(4);
    assertThat(ledger.send(message.withDedupKey(id.toString())).id()).isEqualTo(delivery.id());
  }

  @Test
  void aTenantAndAPriorityAreKept() throws SQLException {
    MessageQueue jobs = okuri.openOrCreate("jobs");
    commit("jobs", Message.of("m").withTenant("'acme").withPriority(1));

    relay().drain();

    Delivery delivery = jobs.receive(Duration.ZERO).orElseThrow();
    assertThat(delivery.tenant()).contains("'acme");
    assertThat(delivery.priority()).isEqualTo(1);
    assertThat(delivery.attributes())
        .containsOnlyKeys(Outbox.ID_ATTRIBUTE, OutboxRow.BODY_ATTRIBUTE);
  }

  @Test
  void anExpiryIsKeptAndCountsFromTheEnqueue() throws SQLException {
    MessageQueue jobs = okuri.openOrCreate("jobs");
    commit("jobs", Message.of("m").withExpireAfter(Duration.ofHours(3)));
    execute("UPDATE okuri_outbox SET enqueued_at = enqueued_at - interval '2 hours'");

    relay().drain();

    QueuedMessage sent = jobs.peek().findFirst().orElseThrow();
    assertThat(Duration.between(sent.sentAt(), sent.expiresAt().orElseThrow()))
        .isBetween(Duration.ofMinutes(30), Duration.ofHours(1));
    assertThat(sent.attributes()).containsOnlyKeys(Outbox.ID_ATTRIBUTE, OutboxRow.BODY_ATTRIBUTE);
  }

  @Test
  void aRowThatExpiredInTheTableBecomesADeadLetter() throws SQLException {
    MessageQueue jobs = okuri.openOrCreate("jobs");
    MessageQueue dead = okuri.openOrCreate("jobs-dlq");
    commit("jobs", Message.of("late").withExpireAfter(Duration.ofHours(1)));
    execute("UPDATE okuri_outbox SET enqueued_at = enqueued_at - interval '2 hours'");

    relay().drain();
    clock.advance(Duration.ofMillis(1));

    assertThat(outbox.backlog().rows()).isZero();
    assertThat(jobs.receive(Duration.ZERO)).isEmpty();
    Delivery letter = dead.receive(Duration.ofMinutes(1)).orElseThrow();
    assertThat(letter.text()).isEqualTo("late");
    assertThat(letter.deadLetter().orElseThrow().error()).contains("expired");
  }

  @Test
  void aRowWhoseDelayNoLongerFitsItsExpiryIsStillSentAndExpires() throws SQLException {
    MessageQueue jobs = okuri.openOrCreate("jobs");
    commit(
        "jobs",
        Message.of("late").withDelay(Duration.ofHours(2)).withExpireAfter(Duration.ofHours(3)));
    execute("UPDATE okuri_outbox SET enqueued_at = enqueued_at - interval '2 hours'");

    relay().drain();
    assertThat(jobs.stats().delayed()).isOne();
    clock.advance(Duration.ofHours(2).plusSeconds(1));

    assertThat(outbox.backlog().rows()).isZero();
    assertThat(jobs.receive(Duration.ZERO)).isEmpty();
  }

  @Test
  void severalQueuesEachGetARowOfTheirOwn() throws SQLException {
    List<MessageQueue> queues = List.of(okuri.openOrCreate("mail"), okuri.openOrCreate("audit"));
    List<UUID> ids;
    try (Connection connection = begin()) {
      ids = outbox.enqueue(connection, List.of("mail", "audit"), Message.of(""));
      connection.commit();
    }

    relay().drain();

    assertThat(ids).doesNotHaveDuplicates();
    assertThat(queues)
        .map(
            queue ->
                queue.receive(Duration.ZERO).orElseThrow().attributes().get(Outbox.ID_ATTRIBUTE))
        .map(UUID::fromString)
        .isEqualTo(ids);
  }

  @Test
  void delaysAndRunAtTimesAreKept() throws SQLException {
    MessageQueue jobs =
        okuri.openOrCreate("jobs", QueueOptions.none().withDelay(Duration.ofHours(3)));
    commit(
        "jobs",
        Message.of("the queue's"),
        Message.of("two hours").withRunAt(clock.instant().plus(Duration.ofHours(2))),
        Message.of("an hour").withDelay(Duration.ofHours(1)),
        Message.of("long ago").withRunAt(Instant.MIN));
    relay().drain();

    for (String next : List.of("long ago", "an hour", "two hours", "the queue's")) {
      assertThat(take(jobs)).containsExactly(next);
      clock.advance(Duration.ofMinutes(61));
    }
  }

  @Test
  void whatNoQueueWouldTakeIsRefusedAndTheTransactionGoesOn() throws SQLException {
    Message plain = Message.of("a");
    Map<String, String> full =
        IntStream.range(0, Message.MAX_ATTRIBUTES)
            .mapToObj(i -> "a" + i)
            .collect(toMap(identity(), identity()));
    Map<Message, String> bad =
        Map.of(
            plain.withDedupKey("mine"), "dedup key",
            plain.withGroup("g").withDelay(Duration.ofSeconds(1)), "delay",
            plain.withRunAt(Instant.MAX), "3660d ahead",
            plain.withGroup("a\0b"), "NUL",
            plain.withAttribute("a", "\0"), "NUL",
            plain.withAttributes(full), "no room for the row's id");
    try (Connection connection = begin()) {
      bad.forEach(
          (message, cause) ->
              assertThatIllegalArgumentException()
                  .isThrownBy(() -> outbox.enqueue(connection, "jobs", message))
                  .withMessageContaining(cause));
      assertThatIllegalArgumentException()
          .isThrownBy(() -> outbox.enqueue(connection, List.of("jobs", "no good"), plain))
          .withMessageContaining("bad queue name");
      assertThatIllegalArgumentException()
          .isThrownBy(() -> outbox.enqueue(connection, List.of("jobs", "jobs"), plain))
          .withMessageContaining("twice");
      outbox.enqueue(connection, "jobs", plain);
      connection.commit();
    }

    assertThat(outbox.backlog().rows()).isEqualTo(1);
  }

  @Test
  void autoCommitIsRefused() throws SQLException {
    try (Connection connection = database.getConnection()) {
      assertThatIllegalStateException()
          .isThrownBy(() -> outbox.enqueue(connection, "jobs", Message.of("a")))
          .withMessageContaining("auto-commit");
    }
  }

  @Test
  void aTableNameIsOnlyEverAName() {
    for (String name :
        List.of(
            "",
            "a; DROP TABLE b",
            "a\"b",
            "a'b",
            "a b",
            "a--",
            "a.b.c",
            ".a",
            "a\n",
            "1a",
            "Outbox",
            "é",
            "a".repeat(49))) {
      assertThatIllegalArgumentException()
          .isThrownBy(() -> Outbox.in(database, name))
          .withMessageContaining("bad table name");
      assertThatIllegalArgumentException()
          .isThrownBy(() -> Inbox.in(database, name))
          .withMessageContaining("bad table name");
    }
  }

  @Test
  void keywordsSchemasAndTheLongestNameWork() throws SQLException {
    MessageQueue jobs = okuri.openOrCreate("jobs");
    execute("CREATE SCHEMA \"user\"");
    List<String> names = List.of("order", "user.order", "a".repeat(48));

    for (String name : names) {
      Outbox other = Outbox.in(database, name);
      execute(other.ddl());
      try (Connection connection = begin()) {
        other.enqueue(connection, "jobs", Message.of(name));
        connection.commit();
      }
      other.relayTo(okuri).drain();
    }

    assertThat(take(jobs)).isEqualTo(names);
  }

  @Test
  void nodesMayCreateTheTableAtOnce() throws Exception {
    Outbox fresh = Outbox.in(database, "fresh");
    CyclicBarrier together = new CyclicBarrier(6);
    Callable<Outbox.Backlog> startUp =
        () -> {
          together.await();
          fresh.createTable();
          return fresh.backlog();
        };
    ExecutorService nodes = Executors.newCachedThreadPool();
    try {
      for (Future<Outbox.Backlog> node : nodes.invokeAll(Collections.nCopies(6, startUp))) {
        assertThat(node.get().rows()).isZero();
      }
    } finally {
      nodes.shutdown();
    }
  }

  @Test
  void startingUpDoesNotWaitForAnOpenTransaction() throws SQLException {
    try (Connection connection = begin()) {
      outbox.enqueue(connection, "jobs", Message.of("a"));
      outbox.createTable();
      connection.commit();
    }

    assertThat(outbox.backlog().rows()).isEqualTo(1);
  }

  @Test
  void theBacklogHasTheAgeOfItsOldestRow() throws SQLException {
    commit("jobs", Message.of("old"));
    execute("UPDATE okuri_outbox SET enqueued_at = now() - interval '2 hours'");
    commit("jobs", Message.of("new"));

    assertThat(outbox.backlog().oldestAge().orElseThrow().toHours()).isEqualTo(2);
  }

  @Test
  void aMessagesOwnIdIsItsRowsAndItsJobs() throws SQLException {
    MessageQueue jobs = okuri.openOrCreate("jobs");
    UUID id = Message.newId();
    Message message = Message.of("job").withId(id);
    assertThat(commit("jobs", message)).containsExactly(id);

    try (Connection connection = begin()) {
      assertThat(outbox.contains(connection, "jobs", id)).isTrue();
      relay().drain();
      assertThat(outbox.contains(connection, "jobs", id)).isFalse();
      assertThatThrownBy(() -> outbox.enqueue(connection, List.of("a", "b"), message))
          .hasMessageContaining("one queue");
    }
    assertThat(jobs.job(id)).isPresent();
    assertThatThrownBy(() -> message.withId(UUID.randomUUID())).hasMessageContaining("version 7");
  }
}
