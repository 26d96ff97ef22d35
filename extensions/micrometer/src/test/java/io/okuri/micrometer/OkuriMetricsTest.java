package io.okuri.micrometer;

import static java.util.concurrent.TimeUnit.NANOSECONDS;
import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatIllegalArgumentException;
import static org.assertj.core.api.Assertions.assertThatIllegalStateException;

import io.micrometer.core.instrument.MockClock;
import io.micrometer.core.instrument.Tags;
import io.micrometer.core.instrument.Timer;
import io.micrometer.prometheusmetrics.PrometheusConfig;
import io.micrometer.prometheusmetrics.PrometheusMeterRegistry;
import io.okuri.Message;
import io.okuri.MessageQueue;
import io.okuri.Okuri;
import io.okuri.OkuriException;
import io.okuri.OkuriOptions;
import io.okuri.PermanentFailureException;
import io.okuri.QueueOptions;
import io.okuri.ReceiveOptions;
import io.okuri.StoreException;
import io.okuri.local.ManualClock;
import io.okuri.local.MemoryStore;
import io.prometheus.metrics.model.registry.PrometheusRegistry;
import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.time.Duration;
import java.time.Instant;
import java.util.Collections;
import java.util.List;
import java.util.concurrent.Callable;
import java.util.concurrent.CountDownLatch;
import java.util.concurrent.atomic.AtomicInteger;
import java.util.function.Consumer;
import java.util.regex.MatchResult;
import java.util.regex.Pattern;
import org.awaitility.Awaitility;
import org.junit.jupiter.api.AfterEach;
import org.junit.jupiter.api.Test;

class OkuriMetricsTest {
  private static final Duration ONCE = Duration.ofHours(1);
  private static final Duration OFTEN = Duration.ofMillis(100);

  private volatile Consumer<String> beforeRequest = method -> {};
  private final AtomicInteger requests = new AtomicInteger();
  private final MemoryStore bucket = new MemoryStore();
  private final ManualClock clock = new ManualClock(Instant.parse("2030-01-01T00:00:00Z"));
  private final MockClock registryClock = new MockClock();
  private final PrometheusMeterRegistry registry =
      new PrometheusMeterRegistry(
          PrometheusConfig.DEFAULT, new PrometheusRegistry(), registryClock);
  private final OkuriMetrics metrics = new OkuriMetrics(registry);
  private final OkuriOptions options =
      OkuriOptions.defaults().withClock(clock).withLinger(Duration.ZERO);
  private final Okuri okuri =
      Okuri.open(
          TappedStore.of(
              bucket,
              method -> {
                requests.incrementAndGet();
                beforeRequest.accept(method);
              }),
          options.withListener(metrics));
  private final MessageQueue jobs = okuri.openOrCreate("jobs");

  @AfterEach
  void close() {
    metrics.close();
    okuri.close();
  }

  @Test
  void gaugesShowTheQueuesStats() {
    jobs.send(Message.of("bad"));
    failEverything();
    jobs.sendAll(Collections.nCopies(7, Message.of("now")));
    jobs.sendAll(Collections.nCopies(2, Message.of("later").withDelay(Duration.ofDays(1))));
    jobs.receive(ReceiveOptions.upTo(3));
    clock.advance(Duration.ofSeconds(12));

    watchUntilRead(ONCE);

    assertThat(registry.scrape().lines())
        .contains(
            "okuri_queue_ready{queue=\"jobs\"} 4.0",
            "okuri_queue_in_flight{queue=\"jobs\"} 3.0",
            "okuri_queue_delayed{queue=\"jobs\"} 2.0",
            "okuri_queue_dead_letters{queue=\"jobs\"} 1.0",
            "okuri_queue_oldest_age_seconds{queue=\"jobs\"} 12.0",
            "okuri_dead_lettered_total{queue=\"jobs\"} 1.0",
            "okuri_handler_failures_total{queue=\"jobs\"} 1.0");
  }

  @Test
  void theUnfinishedAgeRisesForAMessageThatIsPutOff() {
    jobs.send(Message.of("job"));
    jobs.nack(jobs.receive(Duration.ZERO).orElseThrow().receipt(), Duration.ofDays(1));
    clock.advance(Duration.ofSeconds(90));

    watchUntilRead(ONCE);

    assertThat(registry.scrape().lines())
        .contains(
            "okuri_queue_oldest_age_seconds{queue=\"jobs\"} 0.0",
            "okuri_queue_oldest_unfinished_age_seconds{queue=\"jobs\"} 90.0");
  }

  @Test
  void aFleetsCountersStartAtZeroAndCountEachEvent() {
    watchUntilRead(ONCE);
    assertThat(registry.scrape().lines())
        .contains(
            "okuri_peer_forwards_total{queue=\"jobs\"} 0.0",
            "okuri_peer_fallbacks_total{queue=\"jobs\"} 0.0",
            "okuri_coordinator_changes_total 0.0",
            "okuri_peer_faults_total 0.0");

    Collections.nCopies(4, jobs.name()).forEach(metrics::onPeerForward);
    Collections.nCopies(3, jobs.name()).forEach(metrics::onPeerFallback);
    metrics.onCoordinatorChange("127.0.0.1:7411", false);
    metrics.onCoordinatorChange("127.0.0.1:7412", true);
    metrics.onPeerFault(new OkuriException("no answer"));

    assertThat(registry.scrape().lines())
        .contains(
            "okuri_peer_forwards_total{queue=\"jobs\"} 4.0",
            "okuri_peer_fallbacks_total{queue=\"jobs\"} 3.0",
            "okuri_coordinator_changes_total 2.0",
            "okuri_peer_faults_total 1.0");
  }

  @Test
  void aScrapeMakesNoRequest() {
    watchUntilRead(ONCE);
    int before = requests.get();

    for (int i = 0; i < 100; i++) {
      assertThat(registry.scrape()).contains("okuri_queue_ready{queue=\"jobs\"} 0.0");
    }

    assertThat(requests).hasValue(before);
  }

  @Test
  void gaugesAreUnknownWhileTheStoreFailsAndThenRecover() {
    jobs.send(Message.of("a"));
    watchUntilRead(OFTEN);

    beforeRequest =
        method -> {
          throw new StoreException(StoreException.Kind.FORBIDDEN, "denied");
        };
    await(() -> Double.isNaN(ready()));
    await(
        () ->
            registry
                    .get("okuri.store.requests")
                    .tags("kind", "get", "outcome", "failed")
                    .timer()
                    .count()
                > 0);

    beforeRequest = method -> {};
    await(() -> ready() == 1);
  }

  @Test
  void aReadingThatWasNotRenewedIsUnknown() {
    watchUntilRead(ONCE);

    registryClock.add(ONCE.multipliedBy(3));
    assertThat(ready()).isZero();
    registryClock.add(1, NANOSECONDS);
    assertThat(ready()).isNaN();
  }

  @Test
  void everyRequestIsTimed() {
    jobs.send(Message.of("a"));
    okuri.queues();
    okuri.close();

    assertThat(registry.get("okuri.store.requests").timers().stream().mapToLong(Timer::count).sum())
        .isEqualTo(requests.get());
    Timer puts =
        registry.get("okuri.store.requests").tags("kind", "put", "outcome", "answered").timer();
    assertThat(puts.totalTime(NANOSECONDS)).isPositive();
  }

  @Test
  void aLostRaceIsAConflict() {
    try (Okuri rival = Okuri.open(bucket, options)) {
      MessageQueue theirs = rival.queue("jobs");
      beforeRequest =
          method -> {
            if (method.equals("replace")) {
              beforeRequest = later -> {};
              theirs.send(Message.of("first"));
            }
          };
      jobs.send(Message.of("second"));
    }
    okuri.close();

    assertThat(count("okuri.commit.conflicts")).isEqualTo(1);
    assertThat(count("okuri.commits")).isPositive();
  }

  @Test
  void aPurgeUnderAWorkerIsALostLease() throws InterruptedException {
    metrics.watch(jobs, ONCE);
    jobs.admin().configure(QueueOptions.none().withVisibility(Duration.ofSeconds(1)));
    jobs.send(Message.of("a"));
    CountDownLatch started = new CountDownLatch(1);
    jobs.worker(
            job -> {
              started.countDown();
              new CountDownLatch(1).await();
            })
        .start();
    started.await();

    jobs.admin().purge();

    await(() -> count("okuri.leases.lost") == 1);
  }

  @Test
  void damageIsAFault() {
    metrics.watch(jobs, ONCE);
    try (Okuri producer = Okuri.open(bucket, options)) {
      producer.queue("jobs").send(Message.of(new byte[100_000]));
    }
    bucket.delete(bucket.list("data/", null).keys());

    assertThat(jobs.receive(Duration.ZERO)).isEmpty();

    await(() -> count("okuri.faults") > 0);
  }

  @Test
  void aSecondWatchFollowsAQueueThatWasCreatedAgain() {
    watchUntilRead(ONCE);
    jobs.admin().delete();
    MessageQueue again = okuri.openOrCreate("jobs");
    again.send(Message.of("a"));

    metrics.watch(again, ONCE);

    await(() -> ready() == 1);
  }

  @Test
  void tagsKeepTwoStoresApart() {
    PrometheusMeterRegistry shared = new PrometheusMeterRegistry(PrometheusConfig.DEFAULT);
    jobs.send(Message.of("a"));
    try (OkuriMetrics east = new OkuriMetrics(shared, Tags.of("store", "east"));
        OkuriMetrics west = new OkuriMetrics(shared, Tags.of("store", "west"));
        Okuri other = Okuri.open(new MemoryStore(), options)) {
      east.watch(jobs);
      west.watch(other.openOrCreate("jobs"));

      await(() -> shared.get("okuri.queue.ready").tag("store", "east").gauge().value() == 1);
      await(() -> shared.get("okuri.queue.ready").tag("store", "west").gauge().value() == 0);
    }
  }

  @Test
  void closingRemovesTheGaugesAndTheThread() {
    watchUntilRead(OFTEN);
    assertThat(threadNames()).contains("okuri-metrics");

    metrics.close();

    assertThat(registry.scrape()).doesNotContain("okuri_queue_");
    await(() -> !threadNames().contains("okuri-metrics"));
    assertThatIllegalStateException().isThrownBy(() -> metrics.watch(jobs));
  }

  @Test
  void aBadIntervalIsRefused() {
    assertThatIllegalArgumentException()
        .isThrownBy(() -> metrics.watch(jobs, Duration.ZERO))
        .withMessageContaining("100ms to 1d");
  }

  @Test
  void everySeriesThatTheAlertsNameExistsBeforeItsFirstEvent() throws IOException {
    watchUntilRead(ONCE);
    String page = Files.readString(Path.of("../../docs/operating.md"));

    List<String> series =
        Pattern.compile("okuri_(?!outbox|inbox)[a-z_]+")
            .matcher(page)
            .results()
            .map(MatchResult::group)
            .toList();

    assertThat(series)
        .isNotEmpty()
        .allSatisfy(name -> assertThat(registry.scrape()).containsPattern("(?m)^" + name + "[{ ]"));
  }

  private void failEverything() {
    jobs.worker(
            job -> {
              throw new PermanentFailureException("no");
            })
        .untilEmpty()
        .run();
    await(() -> count("okuri.dead.lettered") > 0 && count("okuri.handler.failures") > 0);
  }

  private void watchUntilRead(Duration interval) {
    metrics.watch(jobs, interval);
    await(() -> !Double.isNaN(ready()));
  }

  private double ready() {
    return registry.get("okuri.queue.ready").gauge().value();
  }

  private double count(String name) {
    return registry.counter(name, "queue", "jobs").count();
  }

  private static List<String> threadNames() {
    return Thread.getAllStackTraces().keySet().stream().map(Thread::getName).toList();
  }

  private static void await(Callable<Boolean> condition) {
    Awaitility.await()
        .atMost(Duration.ofMinutes(1))
        .pollInterval(Duration.ofMillis(10))
        .until(condition);
  }
}
