package io.okuri.packaging;

import static io.okuri.packaging.DocumentsReplica.await;
import static org.assertj.core.api.Assertions.assertThat;

import io.okuri.JobStatus;
import io.okuri.MessageQueue;
import io.okuri.Okuri;
import io.okuri.OkuriOptions;
import io.okuri.fixtures.net.Fault;
import io.okuri.fixtures.net.FaultProxy;
import io.okuri.fixtures.s3.MinioBucket;
import io.okuri.fixtures.s3.MinioExtension;
import io.okuri.s3.S3Store;
import java.io.IOException;
import java.nio.file.Path;
import java.time.Duration;
import java.time.Instant;
import java.util.ArrayList;
import java.util.List;
import java.util.UUID;
import java.util.concurrent.Callable;
import java.util.concurrent.CopyOnWriteArrayList;
import java.util.concurrent.ExecutorService;
import java.util.concurrent.Executors;
import java.util.concurrent.Future;
import java.util.concurrent.ThreadLocalRandom;
import java.util.regex.Pattern;
import java.util.stream.Stream;
import org.junit.jupiter.api.AfterEach;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.condition.EnabledIfSystemProperty;
import org.junit.jupiter.api.extension.ExtendWith;
import org.junit.jupiter.api.io.TempDir;
import org.junit.jupiter.api.parallel.Isolated;

/** Three replicas of the Spring Boot example, on MinIO and with peers. */
@Isolated
@EnabledIfSystemProperty(named = "coordinators", matches = "true")
@ExtendWith({SharedRelease.class, MinioExtension.class})
class RollingRestartTest {
  private static final int CLIENTS = 16;
  private static final Duration TICK = Duration.ofSeconds(2);
  private static final Pattern REPORT = Pattern.compile("Report for (\\S+Z):");

  @TempDir Path outside;

  private final List<DocumentsReplica> all = new ArrayList<>();
  private final List<DocumentsReplica> serving = new CopyOnWriteArrayList<>();
  private final List<String> accepted = new CopyOnWriteArrayList<>();
  private final ExecutorService clients = Executors.newFixedThreadPool(CLIENTS);
  private volatile boolean loaded = true;

  @AfterEach
  void end() {
    clients.shutdownNow();
    all.forEach(DocumentsReplica::close);
  }

  @Test
  void noJobIsLostAndEachTickRunsOnce(Release release, MinioBucket bucket) throws Exception {
    Path jar = DocumentsReplica.build(release, 4, outside);
    for (int i = 0; i < 3; i++) {
      serving.add(start(jar, bucket));
    }
    Callable<Void> client = this::submitAll;
    List<Future<Void>> load = Stream.generate(() -> clients.submit(client)).limit(CLIENTS).toList();

    for (int restart = 0; restart < 6; restart++) {
      int before = accepted.size();
      await(() -> accepted.size() > before + 200);
      serving.remove(0).stop();
      serving.add(start(jar, bucket));
    }
    loaded = false;
    for (Future<Void> done : load) {
      done.get();
    }

    try (S3Store store =
            S3Store.builder(bucket.name()).prefix("q").client(bucket.client()).build();
        Okuri node = Okuri.open(store, OkuriOptions.defaults())) {
      MessageQueue documents = node.queue("documents");
      await(() -> documents.stats().isEmpty());
      assertThat(documents.stats().deadLetters()).isZero();
      assertThat(accepted)
          .map(path -> documents.awaitJob(UUID.fromString(path.substring(11)), Duration.ZERO))
          .map(job -> job.join().orElseThrow())
          .allMatch(job -> job.state() == JobStatus.State.SUCCEEDED && job.attempts() == 1);
    }
    for (DocumentsReplica replica : serving) {
      replica.stop();
    }
    List<Instant> ticks = new ArrayList<>();
    for (DocumentsReplica replica : all) {
      REPORT.matcher(replica.output()).results().forEach(t -> ticks.add(Instant.parse(t.group(1))));
    }
    ticks.sort(null);
    assertThat(ticks)
        .hasSizeGreaterThan(10)
        .isEqualTo(
            Stream.iterate(ticks.get(0), tick -> tick.plus(TICK)).limit(ticks.size()).toList());
    System.out.println(accepted.size() + " jobs and " + ticks.size() + " ticks");
  }

  @Test
  void healthSaysThatTheStoreHasFrozen(Release release, MinioBucket bucket) throws Exception {
    try (FaultProxy proxy = FaultProxy.to(bucket.endpoint())) {
      DocumentsReplica replica =
          start(DocumentsReplica.build(release, 4, outside), bucket.behind(proxy));
      assertThat(replica.call("GET", "/actuator/health", "").statusCode()).isEqualTo(200);

      proxy.onEvery(request -> true, new Fault.StallRequest());

      await(() -> replica.call("GET", "/actuator/health", "").statusCode() == 503);
      long began = System.nanoTime();
      assertThat(replica.get("/actuator/health")).contains("it has answered no request");
      System.out.println("health answered in " + Duration.ofNanos(System.nanoTime() - began));
    }
  }

  private DocumentsReplica start(Path jar, MinioBucket bucket) throws Exception {
    all.add(
        DocumentsReplica.start(
            17,
            jar,
            outside,
            bucket.environment(),
            "--okuri.store=" + bucket.storeUrl("q"),
            "--okuri.peers=127.0.0.1:0",
            "--documents.time-a-page=50ms",
            "--documents.report-cron=*/" + TICK.toSeconds() + " * * * * *"));
    return all.get(all.size() - 1);
  }

  private Void submitAll() throws InterruptedException {
    while (loaded) {
      ThreadLocalRandom random = ThreadLocalRandom.current();
      List<DocumentsReplica> up = List.copyOf(serving);
      DocumentsReplica replica = up.get(random.nextInt(up.size()));
      try {
        accepted.add(replica.submit("t" + random.nextInt(10), random.nextInt(1, 5)));
      } catch (IOException e) {
        assertThat(serving).as("a replica that refused: " + e).doesNotContain(replica);
      }
    }
    return null;
  }
}
