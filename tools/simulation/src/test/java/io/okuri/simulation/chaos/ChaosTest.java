package io.okuri.simulation.chaos;

import static java.time.Duration.ofDays;
import static java.time.Duration.ofHours;
import static java.time.Duration.ofMillis;
import static java.time.Duration.ofMinutes;
import static java.time.Duration.ofSeconds;
import static java.util.stream.Collectors.counting;
import static java.util.stream.Collectors.groupingBy;
import static org.assertj.core.api.Assertions.assertThat;

import io.okuri.Okuri;
import io.okuri.OkuriOptions;
import io.okuri.QueueOptions;
import io.okuri.fixtures.s3.KillableMinio;
import io.okuri.fixtures.s3.MinioBucket;
import io.okuri.s3.S3Store;
import io.okuri.simulation.check.Checker;
import io.okuri.simulation.check.Event;
import io.okuri.simulation.check.Guarantees;
import io.okuri.simulation.check.Verdict;
import java.nio.file.Path;
import java.time.Duration;
import java.time.InstantSource;
import java.util.ArrayList;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.TreeMap;
import java.util.stream.Stream;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.condition.EnabledIfSystemProperty;
import org.junit.jupiter.api.io.TempDir;
import software.amazon.awssdk.services.s3.S3Client;

/** Real processes on a real MinIO, which both suffer. {@code -Dchaos.rounds=N} makes it longer. */
class ChaosTest {
  private static final int ROUNDS = Integer.getInteger("chaos.rounds", 1);
  private static final int PROCESSES = 3;
  private static final int CALLS_BETWEEN_BLOWS = 40;
  private static final int ATTEMPTS = 3;
  private static final Duration DEDUP_WINDOW = ofHours(12);
  private static final Duration PATIENCE = ofMinutes(10);

  /** All share one wall clock, which a time service may still nudge. */
  private static final Guarantees TERMS =
      new Guarantees(
          Optional.of(ofMillis(500)), DEDUP_WINDOW, ATTEMPTS, ATTEMPTS, false, 1 << 20, 2);

  private final long origin = System.nanoTime();

  @TempDir private Path directory;

  /** One round's blows to the processes. */
  private interface Round {
    void strike(ClientProcesses processes) throws Exception;
  }

  @Test
  void everyPromiseIsKept() throws Exception {
    run(ClientProcess.Mode.ALONE, ChaosTest::stopOneAndKillAnother);
  }

  @Test
  @EnabledIfSystemProperty(named = "coordinators", matches = "true")
  void everyPromiseIsKeptThroughCoordinators() throws Exception {
    run(ClientProcess.Mode.LISTENING, ChaosTest::stopTheCoordinatorAndKillItsSuccessor);
  }

  private void run(ClientProcess.Mode mode, Round round) throws Exception {
    List<Event> events = new ArrayList<>();
    Path ownHistory = directory.resolve("0.history");
    try (KillableMinio minio = new KillableMinio(directory.resolve("minio"));
        HistoryFile historyFile = new HistoryFile(ownHistory, 0, origin)) {
      MinioBucket bucket = minio.newBucket();
      create(bucket);
      events.addAll(torment(minio, bucket, mode, round));
      // Whatever the server had taken in and not finished dies with it.
      minio.killAndRestart();
      historyFile.add(Event.Quiet::new);
      MinioBucket survivor = minio.find(bucket);
      try (S3Client client = survivor.client()) {
        long largestManifest = largestManifest(survivor);
        drain(client, bucket, historyFile);
        collect(client, bucket);
        List<String> keys = List.copyOf(survivor.objects().keySet());
        historyFile.add(at -> new Event.Collected(at, keys, largestManifest));
      }
    }
    events.addAll(HistoryFile.read(ownHistory));

    System.out.println("Replies: " + replies(events));
    assertThat(Checker.judge(events, TERMS)).isEmpty();
    assertThat(replies(events)).containsKeys("Sent", "Received", "Settled", "Handled");
  }

  private static void create(MinioBucket bucket) {
    QueueOptions options =
        QueueOptions.none()
            .withMaxAttempts(ATTEMPTS)
            .withVisibility(ofSeconds(2))
            .withDedupWindow(DEDUP_WINDOW);
    try (Okuri node = open(bucket.client(), bucket, OkuriOptions.defaults())) {
      node.openOrCreate("plain", options.withShards(2));
      node.openOrCreate("fifo", options.withFifo(true));
    }
  }

  /** Each blow falls when every process has got something done since the last. */
  private List<Event> torment(
      KillableMinio minio, MinioBucket bucket, ClientProcess.Mode mode, Round round)
      throws Exception {
    try (ChaosProxy proxy = new ChaosProxy(minio::endpoint)) {
      String url =
          new MinioBucket(bucket.name(), proxy.endpoint(), bucket.credentials(), bucket.client())
              .storeUrl("");
      ClientProcesses processes =
          new ClientProcesses(url, bucket.environment(), directory, origin, mode);
      try (processes) {
        for (int i = 0; i < PROCESSES; i++) {
          processes.launch();
        }
        for (int i = 0; i < ROUNDS; i++) {
          processes.awaitProgress(processes.living(), CALLS_BETWEEN_BLOWS);
          round.strike(processes);
          processes.awaitProgress(processes.living(), CALLS_BETWEEN_BLOWS);
          minio.killAndRestart();
        }
        processes.awaitProgress(processes.living(), CALLS_BETWEEN_BLOWS);
      }
      System.out.println("The proxy did: " + proxy.harmDone());
      assertThat(proxy.harmDone()).containsKeys(ChaosProxy.Harm.values());
      return processes.events();
    }
  }

  private static void stopOneAndKillAnother(ClientProcesses processes) throws Exception {
    Process sleeper = processes.living().get(1);
    ClientProcesses.signal(sleeper, "STOP");
    replaceAndWake(processes, processes.living().get(0), sleeper);
  }

  /** The first wakes two terms late, with whatever it had been forwarded. */
  private static void stopTheCoordinatorAndKillItsSuccessor(ClientProcesses processes)
      throws Exception {
    Process sleeper = processes.awaitCoordinatorAmong(processes.living());
    ClientProcesses.signal(sleeper, "STOP");
    replaceAndWake(processes, processes.awaitCoordinatorAmong(allBut(sleeper, processes)), sleeper);
  }

  private static void replaceAndWake(ClientProcesses processes, Process victim, Process sleeper)
      throws Exception {
    victim.destroyForcibly().waitFor();
    processes.launch();
    processes.awaitProgress(allBut(sleeper, processes), 2 * CALLS_BETWEEN_BLOWS);
    ClientProcesses.signal(sleeper, "CONT");
  }

  private static List<Process> allBut(Process excluded, ClientProcesses processes) {
    return processes.living().stream().filter(process -> !process.equals(excluded)).toList();
  }

  private static void drain(S3Client client, MinioBucket bucket, HistoryFile historyFile)
      throws InterruptedException {
    try (Okuri node = open(client, bucket, OkuriOptions.defaults())) {
      List<RecordingClient> clients =
          Stream.concat(
                  ClientProcess.QUEUES.stream(),
                  ClientProcess.QUEUES.stream().map(name -> name + "-dlq"))
              .map(name -> new RecordingClient("drainer", node.openOrCreate(name), historyFile))
              .toList();
      long began = System.nanoTime();
      // A redrive that was left half done moves messages against the order of this list.
      for (int emptyRounds = 0; emptyRounds < 2; ) {
        if (System.nanoTime() - began > PATIENCE.toNanos()) {
          return;
        }
        clients.forEach(c -> c.settle(c.receive(1000, Duration.ZERO), Verdict.ACK));
        emptyRounds =
            clients.stream().allMatch(c -> c.queue().stats().isEmpty()) ? emptyRounds + 1 : 0;
        Thread.sleep(100);
      }
      historyFile.add(Event.Drained::new);
    }
  }

  /** By a clock at which every dedup key has expired. */
  private static void collect(S3Client client, MinioBucket bucket) {
    InstantSource later = InstantSource.offset(InstantSource.system(), ofDays(3));
    try (Okuri node = open(client, bucket, OkuriOptions.defaults().withClock(later))) {
      node.queues().forEach(name -> node.queue(name.value()).admin().gc());
    }
  }

  private static Okuri open(S3Client client, MinioBucket bucket, OkuriOptions options) {
    return Okuri.open(S3Store.builder(bucket.name()).client(client).build(), options);
  }

  private static long largestManifest(MinioBucket bucket) {
    return bucket.objects().entrySet().stream()
        .filter(o -> o.getKey().startsWith("manifests/"))
        .mapToLong(Map.Entry::getValue)
        .max()
        .orElseThrow();
  }

  private static Map<String, Long> replies(List<Event> events) {
    return events.stream()
        .filter(Event.Ended.class::isInstance)
        .collect(
            groupingBy(
                e -> ((Event.Ended) e).reply().getClass().getSimpleName(),
                TreeMap::new,
                counting()));
  }
}
