package io.okuri.engine;

import static io.okuri.engine.world.TestQueue.numbered;
import static java.time.Duration.ofDays;
import static java.time.Duration.ofMillis;
import static java.time.Duration.ofSeconds;
import static java.util.concurrent.CompletableFuture.failedFuture;
import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import io.okuri.DeadLetter;
import io.okuri.Job;
import io.okuri.Message;
import io.okuri.MessageQueue;
import io.okuri.Okuri;
import io.okuri.OkuriException;
import io.okuri.OkuriListener;
import io.okuri.OkuriOptions;
import io.okuri.PermanentFailureException;
import io.okuri.QueueOptions;
import io.okuri.QueueStats;
import io.okuri.QueuedMessage;
import io.okuri.RedriveOptions;
import io.okuri.SendResult;
import io.okuri.Worker;
import io.okuri.local.ManualClock;
import io.okuri.local.MemoryStore;
import java.io.IOException;
import java.lang.reflect.Proxy;
import java.time.Duration;
import java.util.ArrayList;
import java.util.List;
import java.util.Optional;
import java.util.Set;
import java.util.UUID;
import java.util.concurrent.BlockingQueue;
import java.util.concurrent.CompletableFuture;
import java.util.concurrent.ConcurrentHashMap;
import java.util.concurrent.CopyOnWriteArrayList;
import java.util.concurrent.CountDownLatch;
import java.util.concurrent.Executor;
import java.util.concurrent.ExecutorService;
import java.util.concurrent.Executors;
import java.util.concurrent.Flow;
import java.util.concurrent.LinkedBlockingQueue;
import java.util.concurrent.RejectedExecutionException;
import java.util.function.Supplier;
import java.util.stream.Stream;
import org.junit.jupiter.api.AfterEach;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.Timeout;

/** Workers as applications use them: real threads, and a manual clock in place of sleeps. */
@Timeout(120)
class EmbeddedWorkerTest {
  private final ManualClock clock = new ManualClock();
  private final Okuri okuri =
      Okuri.open(
          new MemoryStore(), OkuriOptions.defaults().withClock(clock).withLinger(Duration.ZERO));
  private final MessageQueue queue =
      okuri.openOrCreate("q", QueueOptions.none().withMaxAttempts(3));

  @AfterEach
  void close() {
    okuri.close();
  }

  @Test
  void aManualClockStepsAMessageThroughItsDelayItsRetriesAndIntoTheDeadLetterQueue() {
    queue.send(Message.of("job").withDelay(ofDays(1)));
    List<Integer> attempts = new CopyOnWriteArrayList<>();
    Worker.Builder worker =
        queue
            .worker(
                job -> {
                  attempts.add(job.attempt());
                  throw new IOException("down");
                })
            .untilIdle();

    for (int day = 0; day <= 3; day++) {
      worker.run();
      assertThat(attempts).hasSize(day);
      clock.advance(ofDays(1));
    }

    assertThat(okuri.queue("q-dlq").peek().map(QueuedMessage::deadLetter))
        .containsExactly(Optional.of(new DeadLetter(queue.name(), 3, "java.io.IOException: down")));
  }

  @Test
  void aFutureThatALambdaReturnsIsAwaitedBeforeTheAck() throws InterruptedException {
    queue.send(Message.of("job"));
    BlockingQueue<CompletableFuture<Void>> calls = new LinkedBlockingQueue<>();
    Supplier<CompletableFuture<Void>> client =
        () -> {
          CompletableFuture<Void> call = new CompletableFuture<>();
          calls.add(call);
          return call.thenRun(() -> {});
        };
    Worker worker = queue.worker(job -> client.get()).start();

    CompletableFuture<Void> call = calls.take();
    assertThat(queue.stats().inFlight()).isEqualTo(1);
    call.completeExceptionally(new PermanentFailureException("bounced"));
    worker.close();

    assertThat(queue.stats().deadLetters()).isEqualTo(1);
  }

  @Test
  @SuppressWarnings("FutureReturnValueIgnored")
  void aPlainFutureIsAwaitedToo() {
    queue.send(Message.of("job"));
    ExecutorService pool = Executors.newSingleThreadExecutor();

    queue.worker(job -> pool.submit(() -> Integer.parseInt(job.text()))).untilIdle().run();

    pool.shutdown();
    assertThat(queue.stats().delayed()).isEqualTo(1);
  }

  @Test
  void aBatchHandlerFailsSomeJobsAndTheRestAreAcked() {
    queue.sendAll(numbered(10).stream().map(Message::of).toList());

    queue
        .batchWorker(
            10,
            jobs -> {
              jobs.stream()
                  .filter(job -> job.text().equals("m3"))
                  .forEach(job -> job.fail(new PermanentFailureException("bad")));
            })
        .untilEmpty()
        .run();

    assertThat(okuri.queue("q-dlq").peek().map(QueuedMessage::text)).containsExactly("m3");
  }

  @Test
  void aLentExecutorRunsTheHandlerAndIsStillOpenAfterwards() {
    queue.send(Message.of("job"));
    ExecutorService lent = Executors.newSingleThreadExecutor(task -> new Thread(task, "lent"));
    List<String> threads = new CopyOnWriteArrayList<>();

    queue
        .worker(job -> threads.add(Thread.currentThread().getName()))
        .executor(lent)
        .untilEmpty()
        .run();
    okuri.close();

    assertThat(threads).containsExactly("lent");
    assertThat(lent.isShutdown()).isFalse();
    lent.shutdown();
  }

  @Test
  void anExecutorThatRefusesCostsNoAttempt() {
    queue.send(Message.of("job"));
    Executor full =
        task -> {
          throw new RejectedExecutionException();
        };

    queue.worker(job -> {}).executor(full).untilIdle().run();

    clock.advance(ofSeconds(1));
    assertThat(queue.receive(Duration.ZERO).orElseThrow().attempt()).isEqualTo(1);
  }

  @Test
  void aShutdownThatRunsOutOfTimeCancelsAndInterruptsTheHandler() throws InterruptedException {
    queue.send(Message.of("job"));
    CountDownLatch running = new CountDownLatch(1);
    CountDownLatch signals = new CountDownLatch(2);
    Worker worker =
        queue
            .worker(
                job -> {
                  job.onCancel(signals::countDown);
                  running.countDown();
                  try {
                    new CountDownLatch(1).await();
                  } finally {
                    signals.countDown();
                  }
                })
            .shutdownTimeout(Duration.ZERO)
            .start();
    running.await();

    worker.close();

    signals.await();
    assertThat(queue.receive(Duration.ZERO).orElseThrow().attempt()).isEqualTo(1);
  }

  @Test
  void anInterruptBeforeRunLeavesNoWorkerBehind() {
    Thread.currentThread().interrupt();

    queue.worker(job -> {}).run();

    assertThat(Thread.interrupted()).isTrue();
    queue.send(Message.of("later"));
    assertThat(queue.receive(Duration.ZERO)).isPresent();
  }

  @Test
  void anInterruptStopsRunGracefully() {
    queue.send(Message.of("job"));
    Thread caller = Thread.currentThread();

    queue
        .worker(
            job -> {
              caller.interrupt();
            })
        .run();

    assertThat(Thread.interrupted()).isTrue();
    assertThat(queue.stats().isEmpty()).isTrue();
  }

  @Test
  void aHandlerMaySendWhileItsNodeIsClosing() throws InterruptedException {
    queue.send(Message.of("job"));
    CountDownLatch running = new CountDownLatch(1);
    CompletableFuture<SendResult> sent = new CompletableFuture<>();
    CompletableFuture<Void> closing =
        okuri.openOrCreate("idle").worker(job -> {}).start().stopped();
    queue
        .worker(
            job -> {
              running.countDown();
              closing.join();
              sent.complete(queue.send(Message.of("next")));
            })
        .start();
    running.await();

    okuri.close();

    assertThat(sent).isCompleted();
  }

  @Test
  void aFutureThatNeverCompletesIsCancelledAtTheMaximumRunTimeAndTheWorkerGoesOn() {
    queue.sendAll(List.of(Message.of("hangs"), Message.of("next")));
    CompletableFuture<Void> never = new CompletableFuture<>();
    CompletableFuture<Void> next = new CompletableFuture<>();

    queue
        .worker(job -> job.text().equals("hangs") ? never : next.complete(null))
        .maxRunTime(ofMillis(500))
        .start();

    next.join();
    assertThat(never).isCancelled();
  }

  @Test
  void aPublisherIsAFailureSinceNobodyWouldSubscribeToIt() {
    queue.send(Message.of("job"));
    Flow.Publisher<String> lazy = subscriber -> {};

    queue.worker(job -> lazy).untilIdle().run();

    assertThat(queue.stats().delayed()).isEqualTo(1);
  }

  @Test
  void aHandlerThatClosesItsOwnWorkerIsAcked() {
    queue.send(Message.of("job"));
    CompletableFuture<Worker> self = new CompletableFuture<>();
    self.complete(
        queue
            .worker(
                job -> {
                  self.join().close();
                })
            .start());

    self.join().stopped().join();
    assertThat(Stream.generate(self.join()::stopped).limit(100))
        .allMatch(CompletableFuture::isDone);

    assertThat(queue.stats().isEmpty()).isTrue();
  }

  @Test
  void aReleaseSpendsNoAttemptAndARedriveTellsItsCallerWhatMoved() {
    UUID id = queue.send(Message.of("job")).id();
    queue.releaseAll(List.of(queue.receive(Duration.ZERO).orElseThrow().receipt()));
    assertThat(queue.peek().map(QueuedMessage::attempt)).containsExactly(0);
    okuri.openOrCreate("other");
    List<Object> heard = new ArrayList<>();

    queue
        .admin()
        .redrive(
            RedriveOptions.to("other")
                .withProgress(ids -> heard.addAll(List.of(ids, Thread.currentThread()))));

    assertThat(heard).containsExactly(List.of(id), Thread.currentThread());
  }

  @Test
  @SuppressWarnings("FutureReturnValueIgnored")
  void aListenerHearsOfRequestsCommitsFailuresLostLeasesAndDeadLetters() {
    Set<String> heard = ConcurrentHashMap.newKeySet();
    OkuriListener listener =
        (OkuriListener)
            Proxy.newProxyInstance(
                getClass().getClassLoader(),
                new Class<?>[] {OkuriListener.class},
                (proxy, method, arguments) -> {
                  heard.add(method.getName());
                  return null;
                });
    try (Okuri observed =
        Okuri.open(new MemoryStore(), OkuriOptions.defaults().withListener(listener))) {
      MessageQueue jobs =
          observed.openOrCreate("q", QueueOptions.none().withVisibility(ofSeconds(1)));
      jobs.send(Message.of("dies"));
      jobs.worker(job -> failedFuture(new PermanentFailureException("no"))).untilEmpty().run();
      jobs.send(Message.of("is purged while it runs"));
      jobs.worker(job -> jobs.admin().purge() == 1 ? new CompletableFuture<>() : null)
          .untilEmpty()
          .run();
    }

    assertThat(heard)
        .containsExactlyInAnyOrder(
            "onRequest", "onCommit", "onHandlerFailure", "onDeadLetters", "onLeaseLost", "onFault");
  }

  @Test
  void badSettingsAndContradictorySendsAreRefusedAtOnce() {
    Worker.Builder builder = queue.worker(job -> {});

    assertThatThrownBy(() -> builder.concurrency(0))
        .hasMessage("the concurrency must be from 1 to 10000, not 0");
    assertThatThrownBy(() -> builder.backoff(ofSeconds(2), ofSeconds(1)))
        .hasMessageContaining("first backoff");
    assertThatThrownBy(() -> queue.batchWorker(0, jobs -> {})).hasMessageContaining("batch size");
    assertThatThrownBy(
            () -> queue.sendAll(List.of(Message.of("fine"), Message.of("x").withGroup("g"))))
        .isInstanceOf(IllegalArgumentException.class);
    assertThat(queue.stats().isEmpty()).isTrue();
  }

  @Test
  void aFailureWhoseMessageOverflowsTheStackIsAFailedAttempt() {
    queue.send(Message.of("job"));
    Set<String> askers = ConcurrentHashMap.newKeySet();
    RuntimeException endless =
        new RuntimeException() {
          @Override
          public String getMessage() {
            askers.add(Thread.currentThread().getName());
            return toString();
          }
        };

    queue
        .worker(
            job -> {
              job.fail(endless);
            })
        .untilIdle()
        .run();

    assertThat(queue.stats().delayed()).isEqualTo(1);
    assertThat(askers).isNotEmpty().noneMatch(name -> name.contains("loop"));
  }

  @Test
  void aHandlerThatClosesItsNodeIsAckedAndIsTheLast() {
    MemoryStore store = new MemoryStore();
    Okuri own = Okuri.open(store, OkuriOptions.defaults());
    own.openOrCreate("q").sendAll(List.of(Message.of("first"), Message.of("second")));

    own.queue("q")
        .worker(
            job -> {
              own.close();
            })
        .shutdownTimeout(ofDays(1))
        .run();
    own.close();

    try (Okuri next = Okuri.open(store, OkuriOptions.defaults())) {
      assertThat(next.queue("q").peek().map(m -> m.text() + m.attempt()))
          .containsExactly("second0");
    }
  }

  @Test
  void aJobThatWaitsForAThreadIsNotChargedForTheWait() throws InterruptedException {
    queue.admin().configure(QueueOptions.none().withMaxAttempts(1));
    queue.send(Message.of("job"));
    BlockingQueue<Runnable> held = new LinkedBlockingQueue<>();
    Worker worker =
        queue.worker(job -> {}).executor(held::add).maxRunTime(ofMillis(500)).untilEmpty().start();

    Runnable call = held.take();
    Thread.sleep(1200);
    call.run();
    worker.stopped().join();

    assertThat(queue.stats()).isEqualTo(new QueueStats(0, 0, 0, 0, Optional.empty()));
  }

  @Test
  void aStopGivesBackAtOnceWhatItsExecutorHasNotStarted() throws InterruptedException {
    queue.send(Message.of("job"));
    BlockingQueue<Runnable> held = new LinkedBlockingQueue<>();
    List<Job> ran = new CopyOnWriteArrayList<>();
    Worker worker =
        queue.worker(job -> ran.add(job)).executor(held::add).shutdownTimeout(ofDays(1)).start();
    Runnable call = held.take();

    worker.close();
    call.run();

    assertThat(ran).isEmpty();
    assertThat(queue.receive(Duration.ZERO).orElseThrow().attempt()).isEqualTo(1);
  }

  @Test
  void anExecutorThatIsOutOfThreadsCostsNoAttempt() {
    queue.send(Message.of("job"));

    queue
        .worker(job -> {})
        .executor(
            task -> {
              throw new OutOfMemoryError("unable to create native thread");
            })
        .untilIdle()
        .run();

    clock.advance(ofSeconds(1));
    assertThat(queue.receive(Duration.ZERO).orElseThrow().attempt()).isEqualTo(1);
  }

  @Test
  void aFailedAssertionCanFailTheRunWhileOtherFailuresAreRetried() {
    queue.sendAll(List.of(Message.of("down"), Message.of("wrong")));
    AssertionError wrong = new AssertionError("expected otherwise");
    Worker.Builder worker =
        queue
            .worker(
                job -> {
                  if (job.text().equals("wrong")) {
                    throw wrong;
                  }
                  throw new IOException();
                })
            .stopOn(AssertionError.class)
            .untilIdle();

    assertThatThrownBy(worker::run).isInstanceOf(OkuriException.class).cause().isSameAs(wrong);

    assertThat(queue.stats().delayed()).isEqualTo(2);
  }
}
