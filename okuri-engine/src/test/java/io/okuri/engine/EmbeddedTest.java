package io.okuri.engine;

import static io.okuri.Settlement.APPLIED;
import static io.okuri.Settlement.STALE;
import static io.okuri.engine.world.TestQueue.numbered;
import static java.time.Duration.ofDays;
import static java.time.Duration.ofHours;
import static java.time.Duration.ofMinutes;
import static java.time.Duration.ofSeconds;
import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatIllegalArgumentException;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import io.okuri.Delivery;
import io.okuri.Message;
import io.okuri.MessageQueue;
import io.okuri.Okuri;
import io.okuri.OkuriException;
import io.okuri.OkuriOptions;
import io.okuri.OverloadedException;
import io.okuri.QueueName;
import io.okuri.QueuedMessage;
import io.okuri.Receipt;
import io.okuri.ReceiveOptions;
import io.okuri.RedriveOptions;
import io.okuri.SendResult;
import io.okuri.StaleReceiptException;
import io.okuri.engine.world.ForwardingStore;
import io.okuri.local.MemoryStore;
import io.okuri.spi.ConditionalObjectStore;
import io.okuri.spi.Version;
import io.okuri.spi.WriteResult;
import java.time.Duration;
import java.util.Arrays;
import java.util.Collections;
import java.util.List;
import java.util.Map;
import java.util.Random;
import java.util.UUID;
import java.util.concurrent.CompletableFuture;
import java.util.concurrent.Executors;
import java.util.concurrent.Semaphore;
import java.util.concurrent.ThreadPoolExecutor;
import java.util.concurrent.atomic.AtomicBoolean;
import org.junit.jupiter.api.AfterEach;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.Timeout;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.ValueSource;

/** The public API, on real threads. */
@Timeout(120)
class EmbeddedTest {
  private static final OkuriOptions EAGER = OkuriOptions.defaults().withLinger(Duration.ZERO);

  private final MemoryStore store = new MemoryStore();
  private final Okuri okuri = Okuri.open(store, EAGER);
  private final MessageQueue queue = okuri.openOrCreate("q");

  @AfterEach
  void close() {
    okuri.close();
  }

  @Test
  void anInterruptedReceiveDoesNotClaimToHaveChangedAnything() {
    Thread.currentThread().interrupt();

    assertThatThrownBy(() -> queue.receive(Duration.ofHours(1)))
        .isExactlyInstanceOf(OkuriException.class)
        .hasCauseInstanceOf(InterruptedException.class);
    assertThat(Thread.interrupted()).isTrue();
  }

  @Test
  void aRedriveStopsWhenItsProgressCallbackThrows() throws InterruptedException {
    MessageQueue target = okuri.openOrCreate("target");
    queue.sendAll(Collections.nCopies(20, Message.of("m")));
    RedriveOptions failing =
        RedriveOptions.to("target")
            .withRate(1)
            .withProgress(
                ids -> {
                  throw new IllegalStateException("stop");
                });

    assertThatThrownBy(() -> queue.admin().redrive(failing)).hasMessage("stop");
    Thread.sleep(2500); // At this rate, time for a third message to move.

    assertThat(target.stats().ready()).isBetween(1L, 2L);
  }

  @ParameterizedTest
  @ValueSource(ints = {0, 1, 1000, Message.MAX_BODY_BYTES})
  void aBodyComesBackIdentical(int size) {
    byte[] body = new byte[size];
    new Random(size).nextBytes(body);
    UUID id = queue.send(Message.of(body).withAttribute("ключ", "\0\n\uD83D\uDCEE")).id();

    Delivery delivery = queue.receive(Duration.ZERO).orElseThrow();

    assertThat(Arrays.mismatch(delivery.body(), body)).isEqualTo(-1);
    assertThat(delivery.id()).isEqualTo(id);
    assertThat(delivery.attributes()).containsExactly(Map.entry("ключ", "\0\n\uD83D\uDCEE"));
  }

  @Test
  void aUrlFindsItsAdapterAndTheEngine() {
    String url = "mem:" + UUID.randomUUID();
    try (Okuri one = Okuri.open(url);
        Okuri another = Okuri.open(url)) {
      one.openOrCreate("jobs").send(Message.of("a"));

      assertThat(another.queues()).containsExactly(new QueueName("jobs"));
      assertThat(another.queue("jobs").peek().map(QueuedMessage::text)).containsExactly("a");
    }
  }

  @Test
  void aListLargerThanTheBufferIsSentInOrder() {
    List<Message> messages = numbered(5000).stream().map(Message::of).toList();
    try (Okuri narrow = Okuri.open(store, EAGER.withSendBufferBytes(64 << 10))) {
      List<SendResult> results = narrow.queue("q").sendAll(messages);

      assertThat(queue.peek().map(QueuedMessage::id).toList())
          .isEqualTo(results.stream().map(SendResult::id).toList());
    }
  }

  @Test
  void aSecondAckIsStaleSinglyAndInABatch() {
    queue.send(Message.of("a"));
    Receipt receipt = queue.receive(Duration.ZERO).orElseThrow().receipt();
    queue.extendAsync(receipt, ofMinutes(1)).join();
    queue.ack(new Receipt(receipt.toString()));

    assertThatThrownBy(() -> queue.ack(receipt)).isInstanceOf(StaleReceiptException.class);
    assertThatThrownBy(queue.nackAsync(receipt, Duration.ZERO)::join)
        .hasCauseInstanceOf(StaleReceiptException.class);
    assertThat(queue.ackAll(List.of(receipt))).containsExactly(STALE);
  }

  @Test
  void aBadReceiptOrDurationIsRefusedAndNothingOfItsBatchIsApplied() {
    queue.send(Message.of("a"));
    Receipt good = queue.receive(Duration.ZERO).orElseThrow().receipt();
    Receipt cut = new Receipt(good.value().substring(0, 20));

    assertThatIllegalArgumentException()
        .isThrownBy(() -> queue.ackAll(List.of(good, cut)))
        .withMessageContaining("bad receipt");
    assertThatIllegalArgumentException()
        .isThrownBy(() -> okuri.openOrCreate("other").ack(good))
        .withMessageContaining("another queue");
    assertThatIllegalArgumentException().isThrownBy(() -> queue.nack(good, ofSeconds(-1)));
    assertThatIllegalArgumentException().isThrownBy(() -> queue.extend(good, ofDays(8)));
    assertThat(queue.ackAll(List.of(good))).containsExactly(APPLIED);
  }

  @Test
  void aCallbackMayBlockOnTheQueue() {
    var chains =
        numbered(20).stream()
            .map(
                label ->
                    queue
                        .sendAsync(Message.of(label))
                        .thenApply(first -> queue.sendAsync(Message.of(label)).join()))
            .toList();

    chains.forEach(CompletableFuture::join);
    assertThat(queue.stats().ready()).isEqualTo(40);
  }

  @Test
  void aCancelledLongPollSwallowsNothing() {
    queue.receiveAsync(ReceiveOptions.upTo(1).withWait(ofHours(1))).cancel(false);
    queue.send(Message.of("a"));

    assertThat(queue.receive(ofSeconds(20)).orElseThrow().attempt()).isEqualTo(1);
  }

  @Test
  void aFullBufferPushesBack() {
    Semaphore writes = new Semaphore(0);
    ConditionalObjectStore stuck =
        new ForwardingStore(store) {
          @Override
          public WriteResult replace(String key, Version expected, byte[] body) {
            writes.acquireUninterruptibly();
            return super.replace(key, expected, body);
          }
        };
    try (Okuri narrow =
        Okuri.open(stuck, EAGER.withSendBufferBytes(2048).withBlockWhenFull(false))) {
      MessageQueue full = narrow.queue("q");
      var first = full.sendAsync(Message.of(new byte[1500]));

      assertThatThrownBy(() -> full.send(Message.of(new byte[1500])))
          .isInstanceOf(OverloadedException.class);
      writes.release(10);
      first.join();
      full.send(Message.of(new byte[1500]));
    }
    assertThat(queue.stats().ready()).isEqualTo(2);
  }

  @Test
  void aLentStoreAndExecutorAreStillOpenAfterClose() {
    AtomicBoolean closed = new AtomicBoolean();
    ConditionalObjectStore lent =
        new ForwardingStore(store) {
          @Override
          public void close() {
            closed.set(true);
          }
        };
    ThreadPoolExecutor executor = (ThreadPoolExecutor) Executors.newCachedThreadPool();

    try (Okuri borrower = new OkuriEngine().open(lent, EAGER.withStoreExecutor(executor))) {
      borrower.queue("q").send(Message.of("a"));
    }

    assertThat(closed).isFalse();
    assertThat(executor.getTaskCount()).isPositive();
    assertThat(executor.isShutdown()).isFalse();
    executor.shutdown();
  }

  @Test
  void closeCommitsWhatWasCalledAndRefusesWhatComesLater() {
    Okuri leaving = Okuri.open(store, OkuriOptions.defaults().withLinger(ofMinutes(1)));
    MessageQueue handle = leaving.queue("q");
    var sent = handle.sendAsync(Message.of("a"));

    leaving.close();
    leaving.close();

    assertThat(sent).isCompleted();
    assertThat(queue.stats().ready()).isEqualTo(1);
    assertThatThrownBy(() -> handle.send(Message.of("b")))
        .isInstanceOf(IllegalStateException.class);
  }

  @Test
  void nothingThatIsPrintedShowsABody() {
    queue.send(Message.of("SECRET").withAttribute("k", "SECRET"));

    assertThat(queue.receive(Duration.ZERO).orElseThrow().toString()).doesNotContain("SECRET");
    assertThat(queue.admin().inspect().toString()).contains("claimed").doesNotContain("SECRET");
  }

  @Test
  void aPeekEndsThoughItsConsumerKeepsSending() {
    queue.sendAll(numbered(40).stream().map(Message::of).toList());

    queue.peek().forEach(message -> queue.send(Message.of(message.body())));

    assertThat(queue.stats().ready()).isEqualTo(80);
  }
}
