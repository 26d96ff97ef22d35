package io.okuri.benchmarks;

import static java.nio.charset.StandardCharsets.UTF_8;

import io.okuri.Job;
import io.okuri.JobStatus;
import io.okuri.Message;
import io.okuri.MessageQueue;
import io.okuri.Okuri;
import io.okuri.OkuriOptions;
import io.okuri.QueueOptions;
import io.okuri.benchmarks.load.MeteredStore;
import io.okuri.local.DirectoryStore;
import java.io.IOException;
import java.nio.file.Path;
import java.time.Duration;
import java.time.Instant;
import java.util.Arrays;
import java.util.Collection;
import java.util.IntSummaryStatistics;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.Queue;
import java.util.UUID;
import java.util.concurrent.ConcurrentLinkedQueue;
import java.util.concurrent.Semaphore;
import java.util.concurrent.ThreadLocalRandom;

/** Finding one job among millions of records, and deleting them when their time is up. */
final class JobRecordsBenchmark {
  private static final String NAME = "jobs";
  private static final int JOBS = 10_000_000;
  private static final int SAMPLES = 200;
  private static final int ONE_LATE_IN = 1_000;
  private static final int IN_FLIGHT = 32_000;
  private static final Duration KEEP = Duration.ofDays(1);
  private static final Duration PATIENCE = Duration.ofMinutes(2);

  private final Path directory;
  private final RunSize scale;
  private final int jobs;
  private final Semaphore allowance = new Semaphore(IN_FLIGHT);
  private final Queue<UUID> prompt = new ConcurrentLinkedQueue<>();
  private final Queue<UUID> late = new ConcurrentLinkedQueue<>();

  /** How far every node's clock is ahead. */
  private volatile Duration ahead = Duration.ZERO;

  private JobRecordsBenchmark(Path directory, RunSize scale) {
    this.directory = directory;
    this.scale = scale;
    this.jobs = scale.count(JOBS);
  }

  static Report run(RunSize scale) throws IOException, InterruptedException {
    try (ScratchDirectory scratch = ScratchDirectory.create()) {
      return new JobRecordsBenchmark(Path.of(scratch.store()), scale).measure();
    }
  }

  private Report measure() throws InterruptedException {
    try (MeteredStore store = newStore();
        Okuri node = open(store)) {
      MessageQueue queue = node.openOrCreate(NAME, QueueOptions.none().withKeep(KEEP));
      Instant first = Instant.now();
      fill(queue);
      Instant last = Instant.now();
      int runs = runsIn(store);

      setClocks(first.plus(KEEP).minus(Duration.ofMinutes(10)));
      IntSummaryStatistics promptly = requestsToFind(prompt);
      IntSummaryStatistics belatedly = requestsToFind(late);

      setClocks(last.plus(KEEP).plusSeconds(1));
      long expired = System.nanoTime();
      while (runsIn(store) > 0 && System.nanoTime() - expired < PATIENCE.toNanos()) {
        Thread.sleep(100);
      }
      double deleting = (System.nanoTime() - expired) / 1e9;
      if (queue.job(prompt.element()).isPresent()) {
        throw new IllegalStateException("a record was found after its time");
      }
      return new Report(
          List.of(
              Measurement.of("Runs of records", runs, Unit.PLAIN),
              Measurement.of("Largest manifest", store.largestManifest() / 1024.0, Unit.KIB)
                  .under(256),
              Measurement.of("Most requests to find a job", promptly.getMax(), Unit.PLAIN)
                  .atMost(6),
              Measurement.of("Mean", promptly.getAverage(), Unit.PLAIN),
              Measurement.of("Most to find a delayed job", belatedly.getMax(), Unit.PLAIN)
                  .atMost(6),
              Measurement.of("From their expiry until no run is stored", deleting, Unit.SECONDS)
                  .atMost(60)),
          List.of(),
          Map.of());
    }
  }

  /** Leaves an idle worker running. */
  private void fill(MessageQueue queue) throws InterruptedException {
    queue.batchWorker(1_000, this::handleAll).concurrency(2).start();
    BulkSender.send(queue, jobs, this::next);
    while (!queue.stats().isEmpty()) {
      Thread.sleep(100);
    }
  }

  private Message next() {
    ThreadLocalRandom random = ThreadLocalRandom.current();
    if (random.nextInt(ONE_LATE_IN) == 0) {
      return Message.of("late")
          .withDelay(Duration.ofMillis(1 + random.nextLong(scale.seconds(60).toMillis())));
    }
    allowance.acquireUninterruptibly();
    return Message.of("");
  }

  private void handleAll(List<Job> batch) {
    for (Job job : batch) {
      job.setResult(resultOf(job.id()));
      boolean isLate = job.body().length > 0;
      if (ThreadLocalRandom.current().nextInt(isLate ? jobs / ONE_LATE_IN : jobs) < SAMPLES) {
        (isLate ? late : prompt).add(job.id());
      }
      allowance.release(isLate ? 0 : 1);
    }
  }

  /** Each job is looked up by a node of its own, and counted from opening the queue. */
  private IntSummaryStatistics requestsToFind(Collection<UUID> ids) {
    IntSummaryStatistics requests = new IntSummaryStatistics();
    for (UUID id : ids) {
      try (MeteredStore store = newStore();
          Okuri node = open(store)) {
        Optional<byte[]> result = node.queue(NAME).job(id).flatMap(JobStatus::result);
        if (!Arrays.equals(result.orElse(null), resultOf(id))) {
          throw new IllegalStateException("the result of job " + id + " is wrong or missing");
        }
        requests.accept((int) store.requests().total());
      }
    }
    return requests;
  }

  private static byte[] resultOf(UUID id) {
    return Arrays.copyOf(id.toString().getBytes(UTF_8), 100);
  }

  /** The runs fit one page of a listing. */
  private static int runsIn(MeteredStore store) {
    return (int)
        store.list("data/" + NAME + "/0/", null).keys().stream()
            .filter(key -> key.endsWith(".records"))
            .count();
  }

  private void setClocks(Instant time) {
    ahead = Duration.between(Instant.now(), time);
  }

  private MeteredStore newStore() {
    return new MeteredStore(DirectoryStore.open(directory));
  }

  private Okuri open(MeteredStore store) {
    return Okuri.open(store, OkuriOptions.defaults().withClock(() -> Instant.now().plus(ahead)));
  }
}
