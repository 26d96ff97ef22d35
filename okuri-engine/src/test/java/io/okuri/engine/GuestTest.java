package io.okuri.engine;

import static io.okuri.engine.world.TestQueue.numbered;
import static java.time.Duration.ofHours;
import static java.time.Duration.ofMillis;
import static java.time.Duration.ofMinutes;
import static java.time.Duration.ofSeconds;
import static java.util.concurrent.CompletableFuture.failedFuture;
import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;
import static org.assertj.core.api.Assertions.catchThrowable;

import io.okuri.Message;
import io.okuri.MessageQueue;
import io.okuri.Okuri;
import io.okuri.OkuriException;
import io.okuri.OkuriListener;
import io.okuri.OkuriOptions;
import io.okuri.QueueName;
import io.okuri.QueueOptions;
import io.okuri.QueuedMessage;
import io.okuri.ReceiveOptions;
import io.okuri.SendResult;
import io.okuri.engine.world.ForwardingStore;
import io.okuri.local.MemoryStore;
import io.okuri.spi.ConditionalObjectStore;
import io.okuri.spi.StoredObject;
import io.okuri.spi.Version;
import io.okuri.spi.WriteResult;
import java.io.IOException;
import java.lang.ref.WeakReference;
import java.net.URL;
import java.net.URLClassLoader;
import java.time.Duration;
import java.time.Instant;
import java.time.InstantSource;
import java.util.Collections;
import java.util.List;
import java.util.Objects;
import java.util.Optional;
import java.util.Set;
import java.util.concurrent.CompletableFuture;
import java.util.concurrent.ConcurrentHashMap;
import java.util.concurrent.CopyOnWriteArrayList;
import java.util.concurrent.CountDownLatch;
import java.util.concurrent.Executor;
import java.util.concurrent.ExecutorService;
import java.util.concurrent.Executors;
import java.util.concurrent.Semaphore;
import java.util.concurrent.TimeUnit;
import java.util.concurrent.atomic.AtomicInteger;
import java.util.logging.Handler;
import java.util.logging.LogRecord;
import java.util.logging.Logger;
import java.util.logging.SimpleFormatter;
import java.util.logging.StreamHandler;
import java.util.stream.Stream;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.Timeout;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.ValueSource;

/**
 * A node in someone's JVM: neither the application's code nor a hanging store makes it hoard or
 * hang.
 */
@Timeout(120)
@SuppressWarnings("FutureReturnValueIgnored") // The worker awaits what its handler returns.
class GuestTest {
  private static final OkuriOptions EAGER = OkuriOptions.defaults().withLinger(Duration.ZERO);

  private final MemoryStore store = new MemoryStore();

  @Test
  void anIdleNodeHoldsNoBatch() throws InterruptedException {
    List<WeakReference<byte[]>> uploads = new CopyOnWriteArrayList<>();
    ConditionalObjectStore copying =
        new ForwardingStore(store) {
          @Override
          public WriteResult create(String key, byte[] body) {
            if (key.endsWith(".segment")) {
              uploads.add(new WeakReference<>(body));
            }
            return super.create(key, body.clone());
          }
        };
    try (Okuri okuri = Okuri.open(copying, EAGER)) {
      numbered(5).forEach(name -> okuri.openOrCreate(name).send(Message.of(new byte[1 << 20])));

      assertThat(uploads).hasSize(5);
      for (int tries = 0;
          tries < 100 && uploads.stream().anyMatch(body -> body.get() != null);
          tries++) {
        System.gc();
        Thread.sleep(20);
      }
      assertThat(uploads).allMatch(body -> body.get() == null);
    }
  }

  @ParameterizedTest
  @ValueSource(booleans = {false, true})
  void requestsThatTimedOutInTheQueueAreNeverSent(boolean lent) throws InterruptedException {
    HangingReads hanging = new HangingReads();
    ExecutorService pool = Executors.newFixedThreadPool(32);
    OkuriOptions options = EAGER.withTimeout(ofMillis(300));
    try (Okuri okuri = Okuri.open(hanging, lent ? options.withStoreExecutor(pool) : options)) {
      List<Thread> callers = openAtOnce(okuri, 100);
      for (Thread caller : callers) {
        caller.join();
      }
      hanging.over.countDown();
      // Requests leave in order, so any that were still queued go before this one.
      assertThat(catchThrowable(() -> okuri.queue("absent"))).isInstanceOf(OkuriException.class);
    } finally {
      pool.shutdown();
    }

    assertThat(pool.awaitTermination(1, TimeUnit.MINUTES)).isTrue();
    assertThat(hanging.begun.availablePermits()).isLessThanOrEqualTo(32);
  }

  @Test
  void aLeaseIsRenewedThoughEveryOtherRequestWaits() throws InterruptedException {
    HangingReads hanging = new HangingReads();
    try (Okuri okuri = Okuri.open(hanging, EAGER.withTimeout(ofMinutes(10)))) {
      MessageQueue queue =
          okuri.openOrCreate("q", QueueOptions.none().withVisibility(ofSeconds(1)));
      queue.send(Message.of("long"));
      CompletableFuture<Void> job = new CompletableFuture<>();
      CountDownLatch running = new CountDownLatch(1);
      queue
          .worker(
              message -> {
                running.countDown();
                return job;
              })
          .start();
      running.await();

      openAtOnce(okuri, 40);
      hanging.begun.acquire(32);
      hanging.renewals.drainPermits();

      boolean renewed = hanging.renewals.tryAcquire(2, 1, TimeUnit.MINUTES);
      hanging.over.countDown();
      job.complete(null);
      assertThat(renewed).isTrue();
    }
  }

  @Test
  void aLentStoreExecutorThatRunsRequestsInPlaceNeverGetsTheLoop() {
    Set<String> callers = ConcurrentHashMap.newKeySet();
    Executor inPlace =
        task -> {
          callers.add(Thread.currentThread().getName());
          task.run();
        };
    try (Okuri okuri = Okuri.open(store, EAGER.withStoreExecutor(inPlace))) {
      okuri.openOrCreate("q").send(Message.of("a"));
    }

    assertThat(callers).isNotEmpty().noneMatch(name -> name.contains("loop"));
  }

  /** The clock is the one thing that the loop asks of the application, so it can fail any step. */
  @Test
  void anErrorAtAnyStepOfTheLoopEndsEveryCallAndABrokenNodeSaysSo() {
    int broken = 0;
    for (int failing = 1; failing <= 12; failing++) {
      AtomicInteger left = new AtomicInteger(Integer.MAX_VALUE);
      InstantSource clock =
          () -> {
            if (left.decrementAndGet() == 0) {
              throw new OutOfMemoryError("for a moment");
            }
            return Instant.now();
          };
      try (Okuri okuri = Okuri.open(new MemoryStore(), EAGER.withClock(clock))) {
        MessageQueue queue =
            okuri.openOrCreate("q", QueueOptions.none().withVisibility(ofSeconds(1)));
        left.set(failing);
        Throwable send = catchThrowable(() -> queue.send(Message.of("a")));
        Throwable work = catchThrowable(() -> queue.worker(job -> {}).untilEmpty().run());
        left.set(Integer.MAX_VALUE);
        Throwable later = catchThrowable(() -> okuri.queue("q"));

        assertThat(Stream.of(send, work).filter(Objects::nonNull))
            .allMatch(OkuriException.class::isInstance);
        if (later != null) {
          broken++;
          assertThat(later).hasMessageContainingAll("the node has failed", "OutOfMemoryError");
        }
      }
    }
    assertThat(broken).isPositive();
  }

  @Test
  void aListenerThatIsStuckHoldsUpNoCallAndLosesEventsOnceTheyFillTheirQueue()
      throws InterruptedException {
    CountDownLatch unstuck = new CountDownLatch(1);
    AtomicInteger heard = new AtomicInteger();
    OkuriListener stuck =
        new OkuriListener() {
          @Override
          public void onHandlerFailure(QueueName queue, QueuedMessage message, Throwable failure) {
            awaitQuietly(unstuck);
            heard.incrementAndGet();
          }
        };
    try (Okuri okuri = Okuri.open(store, EAGER.withListener(stuck))) {
      MessageQueue failing = okuri.openOrCreate("failing");
      failing.sendAll(Collections.nCopies(60, Message.of(new byte[1 << 20])));
      failing
          .worker(job -> failedFuture(new IOException()))
          .backoff(ofHours(1), ofHours(1))
          .untilIdle()
          .run();

      CompletableFuture<SendResult> sent = okuri.openOrCreate("other").sendAsync(Message.of("a"));

      assertThat(sent).succeedsWithin(ofMinutes(1));
      unstuck.countDown();
    }
    assertThat(heard.get()).isBetween(30, 33);
  }

  @Test
  void theLogHasAFailuresFramesAndClassesAndTheDeadLetterItsCauses() {
    List<String> lines = new CopyOnWriteArrayList<>();
    Handler collector =
        new StreamHandler() {
          @Override
          public synchronized void publish(LogRecord entry) {
            lines.add(new SimpleFormatter().format(entry));
          }
        };
    Logger log = Logger.getLogger("io.okuri");
    log.addHandler(collector);
    try (Okuri okuri = Okuri.open(store, EAGER)) {
      MessageQueue queue = okuri.openOrCreate("q", QueueOptions.none().withMaxAttempts(1));
      queue.send(Message.of("SECRET"));
      queue
          .worker(
              job ->
                  failedFuture(
                      new IllegalStateException(
                          job.text().repeat(100), new IOException(job.text()))))
          .untilEmpty()
          .run();

      assertThat(okuri.queue("q-dlq").peek().toList().get(0).deadLetter().orElseThrow().error())
          .startsWith("java.lang.IllegalStateException: SECRET")
          .endsWith("; caused by java.io.IOException: SECRET");
    } finally {
      log.removeHandler(collector);
    }
    assertThat(String.join("", lines))
        .contains("Caused by: java.io.IOException", "at io.okuri.engine.GuestTest")
        .doesNotContain("SECRET");
  }

  @Test
  void theNodesThreadsInheritNothingFromTheRequestThatFirstNeedsThem() throws Exception {
    InheritableThreadLocal<String> user = new InheritableThreadLocal<>();
    ClassLoader ours = Thread.currentThread().getContextClassLoader();
    try (Okuri okuri = Okuri.open(store, EAGER);
        URLClassLoader ofTheRequest = new URLClassLoader(new URL[0], ours);
        URLClassLoader ofTheStarter = new URLClassLoader(new URL[0], ours)) {

      runWith(
          ofTheRequest,
          () -> {
            user.set("alice");
            okuri.openOrCreate("q").sendAsync(Message.of("a")).join();
          });
      List<Object> seen = new CopyOnWriteArrayList<>();
      Runnable look =
          () ->
              seen.addAll(List.of(Thread.currentThread().getContextClassLoader(), "" + user.get()));

      runWith(
          ofTheStarter,
          () -> {
            user.set("bob");
            okuri
                .queue("q")
                .worker(
                    job -> {
                      look.run();
                    })
                .untilEmpty()
                .run();
          });
      CompletableFuture<Void> called =
          okuri.queue("q").receiveAsync(ReceiveOptions.upTo(1).withWait(ofHours(1))).thenRun(look);
      okuri.queue("q").send(Message.of("b"));
      // A thread that waits on the future itself may be the one to run what is chained to it.
      while (!called.isDone()) {
        Thread.sleep(1);
      }

      assertThat(seen).containsExactly(ofTheStarter, "null", ours, "null");
    }
  }

  private static void runWith(ClassLoader loader, Runnable task) throws InterruptedException {
    Thread thread = new Thread(task);
    thread.setContextClassLoader(loader);
    thread.start();
    thread.join();
  }

  private static List<Thread> openAtOnce(Okuri okuri, int count) {
    List<Thread> callers =
        numbered(count).stream()
            .map(
                n ->
                    new Thread(
                        () ->
                            assertThatThrownBy(() -> okuri.queue("hangs-" + n))
                                .isInstanceOf(OkuriException.class)))
            .toList();
    callers.forEach(Thread::start);
    return callers;
  }

  private static void awaitQuietly(CountDownLatch latch) {
    try {
      latch.await();
    } catch (InterruptedException e) {
      Thread.currentThread().interrupt();
    }
  }

  /** Reads of some queues hang. */
  private final class HangingReads extends ForwardingStore {
    final CountDownLatch over = new CountDownLatch(1);
    final Semaphore begun = new Semaphore(0);
    final Semaphore renewals = new Semaphore(0);

    HangingReads() {
      super(store);
    }

    @Override
    public Optional<StoredObject> read(String key) {
      if (key.contains("hangs-")) {
        begun.release();
        awaitQuietly(over);
      }
      return super.read(key);
    }

    @Override
    public WriteResult replace(String key, Version expected, byte[] body) {
      renewals.release(key.endsWith(".lease") ? 1 : 0);
      return super.replace(key, expected, body);
    }
  }
}
