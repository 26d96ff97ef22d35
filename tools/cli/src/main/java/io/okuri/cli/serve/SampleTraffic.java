package io.okuri.cli.serve;

import static java.time.Duration.ofHours;
import static java.time.Duration.ofMinutes;
import static java.time.Duration.ofSeconds;

import io.okuri.Handler;
import io.okuri.Job;
import io.okuri.Message;
import io.okuri.MessageQueue;
import io.okuri.Okuri;
import io.okuri.PermanentFailureException;
import io.okuri.QueueOptions;
import io.okuri.Schedule;
import java.io.IOException;
import java.time.Duration;
import java.time.Instant;
import java.time.ZoneId;
import java.util.List;
import java.util.concurrent.Executors;
import java.util.concurrent.ScheduledExecutorService;
import java.util.concurrent.ThreadLocalRandom;
import java.util.concurrent.TimeUnit;
import java.util.stream.IntStream;

/** Made-up queues that give the console something to show, some of them in trouble. */
final class SampleTraffic implements AutoCloseable {
  private static final QueueOptions TRACKED = QueueOptions.none().withKeep(ofMinutes(10));
  private static final List<String> TENANTS = List.of("acme", "acme", "acme", "globex", "initech");

  /** The demo may be left running, so no queue is fed past this. */
  private static final int DEEPEST = 5_000;

  private final ScheduledExecutorService producer = Executors.newSingleThreadScheduledExecutor();
  private final Okuri node;

  private SampleTraffic(Okuri node) {
    this.node = node;
  }

  static SampleTraffic start(Okuri node) {
    SampleTraffic traffic = new SampleTraffic(node);
    traffic.queue("emails", TRACKED, 0, 24, 16, job -> Thread.sleep(300));
    traffic.queue("thumbnails", TRACKED, 3_000, 6, 4, job -> Thread.sleep(300));
    traffic.queue("webhooks", TRACKED.withMaxAttempts(2), 120, 2, 4, SampleTraffic::callOut);
    traffic.queue("invoices", TRACKED, 40, 1, 2, job -> Thread.sleep(200)).admin().pause();
    MessageQueue reports = traffic.queue("reports", TRACKED, 2, 0, 2, SampleTraffic::report);
    reports
        .schedules()
        .put("usage", Schedule.every(ofMinutes(1)), Message.of("{\"report\":\"usage\"}"));
    reports
        .schedules()
        .put(
            "statements",
            Schedule.cron("30 2 * * MON-FRI").withZone(ZoneId.of("Europe/Paris")),
            Message.of("{\"report\":\"statements\"}"));
    reports.send(order().withDelay(ofHours(3)));
    return traffic;
  }

  @Override
  public void close() {
    producer.shutdownNow();
  }

  private MessageQueue queue(
      String name,
      QueueOptions options,
      int backlog,
      int perSecond,
      int concurrency,
      Handler<Job> handler) {
    MessageQueue queue = node.openOrCreate(name, options);
    queue.sendAll(orders(backlog));
    queue
        .worker(handler)
        .concurrency(concurrency)
        .backoff(ofSeconds(2), ofSeconds(2))
        .shutdownTimeout(Duration.ZERO)
        .start();
    Runnable feed =
        () -> {
          var stats = queue.stats();
          double wave = 1 + 0.6 * Math.sin(System.nanoTime() / 12e9);
          if (stats.ready() + stats.deadLetters() < DEEPEST) {
            queue.sendAll(orders((int) Math.round(perSecond * wave)));
          }
        };
    var unused = producer.scheduleWithFixedDelay(feed, 1, 1, TimeUnit.SECONDS);
    return queue;
  }

  private static void callOut(Job job) throws IOException, InterruptedException {
    Thread.sleep(50);
    // A redriven one succeeds, as if the fault had been mended.
    boolean fresh = Duration.between(job.sentAt(), Instant.now()).toSeconds() < 15;
    int luck = Math.floorMod(job.id().hashCode(), 20);
    if (fresh && luck < 2) {
      throw new IOException("HTTP 503 from hooks.example after " + random(900, 3000) + " ms");
    } else if (fresh && luck == 2) {
      throw new PermanentFailureException("subscription " + random(1000, 9999) + " has no address");
    }
    job.setResult("{\"status\":200}");
  }

  private static void report(Job job) throws InterruptedException {
    for (int page = 1; page <= 45; page++) {
      job.setProgress(100 * page / 45, "page " + page + " of 45");
      Thread.sleep(1000);
    }
    job.setResult("{\"pages\":45,\"file\":\"report.pdf\"}");
  }

  private static List<Message> orders(int count) {
    return IntStream.range(0, count).mapToObj(i -> order()).toList();
  }

  private static Message order() {
    return Message.of(
            "{\"order\":%d,\"items\":[{\"sku\":\"TEA-%d\",\"count\":%d}],\"gift\":false}"
                .formatted(random(10_000, 99_999), random(10, 99), random(1, 5)))
        .withTenant(TENANTS.get(random(0, TENANTS.size())))
        .withAttribute("region", random(0, 2) == 0 ? "eu" : "us");
  }

  private static int random(int least, int bound) {
    return ThreadLocalRandom.current().nextInt(least, bound);
  }
}
