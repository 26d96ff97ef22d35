package io.okuri.sqs;

import static java.nio.charset.StandardCharsets.UTF_8;
import static org.assertj.core.api.Assertions.assertThat;

import io.okuri.Message;
import io.okuri.MessageQueue;
import io.okuri.Okuri;
import io.okuri.OkuriOptions;
import io.okuri.QueueName;
import io.okuri.QueueOptions;
import io.okuri.QueueSettings;
import io.okuri.local.ManualClock;
import io.okuri.sqs.action.QueueLifecycleActions;
import io.okuri.sqs.action.ReceiveAction;
import io.okuri.sqs.mapping.QueueAttributes;
import io.okuri.sqs.mapping.RetentionPolicy;
import io.okuri.sqs.protocol.ActionRequest;
import io.okuri.sqs.protocol.ErrorTranslator;
import io.okuri.sqs.protocol.Fields;
import io.okuri.sqs.protocol.Json;
import io.okuri.sqs.protocol.Protocol;
import io.okuri.sqs.protocol.QueueAddresses;
import io.okuri.sqs.state.GatewayMetrics;
import io.okuri.sqs.state.QueueCache;
import java.lang.ref.WeakReference;
import java.lang.reflect.InvocationHandler;
import java.lang.reflect.Proxy;
import java.time.Duration;
import java.util.Map;
import java.util.Optional;
import java.util.concurrent.CompletableFuture;
import java.util.concurrent.Semaphore;
import java.util.concurrent.atomic.AtomicLong;
import java.util.stream.IntStream;
import org.junit.jupiter.api.AfterEach;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.Timeout;

/** What requests hold and wait for, which does not show over HTTP. */
@Timeout(30)
class ResourcesTest {
  private final AtomicLong nanoTime = new AtomicLong();
  private final UnreliableStore store = new UnreliableStore();
  private final Okuri node =
      Okuri.open(
          store, OkuriOptions.defaults().withLinger(Duration.ZERO).withClock(new ManualClock()));
  private final MessageQueue jobs = node.openOrCreate("jobs");
  private final QueueCache queues = new QueueCache(node, new RetentionPolicy(false), nanoTime::get);
  private final ReceiveAction receiveAction =
      new ReceiveAction(queues, Runnable::run, new ErrorTranslator(), new GatewayMetrics());
  private final Semaphore freed = new Semaphore(0);

  private record Client(boolean hasGone) implements ActionRequest.Client {
    @Override
    public void watch(Runnable gone) {}

    @Override
    public boolean reserve(long bytes) {
      return true;
    }

    @Override
    public void ifUndelivered(Runnable undo) {}
  }

  @AfterEach
  void stop() {
    freed.release(QueueCache.THREADS);
    queues.close();
    node.close();
  }

  @Test
  void settingsAreServedWhileTheyAreReadAgainButNeverPastTenSeconds() {
    QueueCache.OpenQueue open = open("jobs");
    QueueSettings old = open.settings().join();
    QueueSettings changed = jobs.admin().configure(QueueOptions.none().withMaxAttempts(77));
    occupyEveryThread();

    advance(Duration.ofSeconds(9));
    assertThat(open.settings()).isCompletedWithValue(old);
    advance(Duration.ofSeconds(2));
    CompletableFuture<QueueSettings> awaited = open.settings();
    assertThat(awaited).isNotDone();

    freed.release(QueueCache.THREADS);
    assertThat(awaited.join()).isEqualTo(changed);
  }

  @Test
  void aBusyQueueNeverWaitsForItsSettings() throws InterruptedException {
    QueueCache.OpenQueue open = open("jobs");
    open.settings().join();
    QueueSettings changed = jobs.admin().configure(QueueOptions.none().withMaxAttempts(77));

    advance(Duration.ofSeconds(9));
    while (!open.settings().join().equals(changed)) {
      Thread.sleep(5);
    }
    advance(Duration.ofSeconds(2));
    occupyEveryThread();
    assertThat(open.settings()).isCompletedWithValue(changed);
  }

  @Test
  void aQueueThatIsNotUsedIsForgotten() {
    node.openOrCreate("busy");
    node.openOrCreate("new");
    QueueCache.OpenQueue unused = open("jobs");
    QueueCache.OpenQueue busy = open("busy");
    advance(Duration.ofMinutes(6));
    open("busy");
    advance(Duration.ofMinutes(6));
    open("new");

    assertThat(open("busy")).isSameAs(busy);
    assertThat(open("jobs")).isNotSameAs(unused);
  }

  @Test
  void messagesAreGivenBackWithNoThread() {
    open("jobs");
    jobs.send(Message.of("kept"));
    occupyEveryThread();

    assertThat(receiveAction.receive(poll(new Client(true))).join()).isEmpty();
    assertThat(jobs.receive(Duration.ofSeconds(20))).isPresent();
  }

  @Test
  void aLongPollDoesNotKeepItsRequest() {
    open("jobs");
    ActionRequest call = poll(new Client(false));
    WeakReference<Fields> input = new WeakReference<>(call.input());
    CompletableFuture<Map<String, Object>> poll = receiveAction.receive(call);
    call = null;

    System.gc();
    assertThat(input.get()).isNull();
    receiveAction.stop();
    assertThat(poll.join()).isEmpty();
  }

  @Test
  void aListingOfSourcesLeavesThreadsForOtherRequests() throws InterruptedException {
    IntStream.range(0, QueueCache.THREADS).forEach(i -> node.openOrCreate("other-" + i));
    Semaphore asked = new Semaphore(0);
    InvocationHandler slowToOpenOthers =
        (proxy, method, arguments) -> {
          if (arguments != null && arguments[0].toString().startsWith("other-")) {
            asked.release();
            freed.acquireUninterruptibly();
          }
          return method.invoke(node, arguments);
        };
    Okuri slow =
        (Okuri)
            Proxy.newProxyInstance(
                Okuri.class.getClassLoader(), new Class<?>[] {Okuri.class}, slowToOpenOthers);

    try (QueueCache shared = new QueueCache(slow, new RetentionPolicy(false), nanoTime::get)) {
      QueueLifecycleActions lifecycle =
          new QueueLifecycleActions(shared, new QueueAttributes(false));
      CompletableFuture<?> listing = lifecycle.deadLetterSources(poll(new Client(false)));
      asked.acquire(4);

      assertThat(lifecycle.list(poll(new Client(false)))).succeedsWithin(Duration.ofSeconds(20));
      assertThat(asked.availablePermits()).isZero();
      freed.release(QueueCache.THREADS);
      listing.join();
    }
  }

  @Test
  void aStopDoesNotWaitForCallsWhoseClientsAreGone() {
    CompletableFuture<?> receive =
        queues.blocking(
            () -> {
              freed.release();
              return jobs.receive(Duration.ofMinutes(1));
            });
    freed.acquireUninterruptibly();

    queues.close();
    assertThat(receive).isCompletedExceptionally();
  }

  private QueueCache.OpenQueue open(String name) {
    return queues.with(new QueueName(name), CompletableFuture::completedFuture).join();
  }

  private void advance(Duration time) {
    nanoTime.addAndGet(time.toNanos());
  }

  private void occupyEveryThread() {
    for (int i = 0; i < QueueCache.THREADS; i++) {
      var unused =
          queues.blocking(
              () -> {
                freed.acquireUninterruptibly();
                return true;
              });
    }
  }

  private static ActionRequest poll(Client client) {
    return new ActionRequest(
        Protocol.JSON,
        Json.parse("{\"QueueUrl\":\"jobs\",\"WaitTimeSeconds\":20}".getBytes(UTF_8)),
        new QueueAddresses("http://localhost", "us-east-1"),
        Optional.empty(),
        client);
  }
}
