package io.okuri.cli;

import static java.nio.charset.StandardCharsets.UTF_8;
import static java.util.stream.Collectors.toMap;
import static org.assertj.core.api.Assertions.assertThat;

import io.okuri.cli.Processes.Running;
import io.okuri.fixtures.s3.MinioBucket;
import io.okuri.fixtures.s3.MinioExtension;
import io.okuri.fixtures.server.Skips;
import java.io.File;
import java.io.IOException;
import java.nio.ByteBuffer;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.ArrayList;
import java.util.HashMap;
import java.util.HashSet;
import java.util.List;
import java.util.Map;
import java.util.Set;
import java.util.concurrent.Callable;
import java.util.stream.IntStream;
import java.util.stream.Stream;
import org.junit.jupiter.api.BeforeEach;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.extension.ExtendWith;
import org.junit.jupiter.api.io.TempDir;
import software.amazon.awssdk.services.s3.model.NoSuchKeyException;
import software.amazon.awssdk.services.s3.model.S3Object;

/** Release 0.1 of the tool, built from git history, shares a bucket with this one. */
@ExtendWith(MinioExtension.class)
final class ReleasedToolIT extends ProcessTestBase {
  private static final int NO_HISTORY = 3;
  private static final String NAMES_THE_RELEASE = "use okuri 0.2 or later";

  /** Where an object has its format version: just after the four bytes of its magic number. */
  private static final int VERSION_OFFSET = 4;

  /**
   * The job of the worker named $0. None finishes until "old" and "new" have each begun one, so
   * both get work. A "held" message never finishes on "old", and waits for the test on "new".
   */
  private static final String JOB =
      """
      await() { until [ -e "$1" ]; do kill -0 $PPID || exit 1; sleep 0.1; done; }
      body=$(cat)
      echo "$0 $body" >> started
      : > "busy.$0"; await busy.old; await busy.new
      case "$0 $body" in
        "old held"*) await never ;;
        "new held"*) await go ;;
      esac
      echo "$0 $body" >> finished
      """;

  private final List<Running> workers = new ArrayList<>();
  private final Set<String> sent = new HashSet<>();
  private Path release;
  private MinioBucket bucket;

  @BeforeEach
  void setUp(MinioBucket bucket, @TempDir Path scratch) throws Exception {
    this.bucket = bucket;
    use(bucket);
    try (Processes builder = new Processes(scratch)) {
      builder.env().putAll(System.getenv());
      RunResult built =
          builder.start(Path.of("../../scripts/build-commit").toAbsolutePath().toString()).result();
      if (built.exit() == NO_HISTORY) {
        throw Skips.evenInCi(built.err().strip());
      }
      assertThat(built.exit()).as(built.err()).isZero();
      release = Path.of(built.out().strip());
    }
  }

  @Test
  void queuesThatAreCreatedBesideTheReleasesAreOnesItCanUse() throws Exception {
    released("create", "legacy").ok();
    processes.okuri("create", "jobs").ok();
    released("send", "jobs", "poison").ok();

    // From here a new queue gets format 2 by default, but a dead-letter queue takes its source's.
    processes.okuri("create", "modern", "--format", "2").ok();
    assertThat(objects().keySet()).noneMatch(key -> key.contains("jobs-dlq"));
    RunResult worked =
        processes.okuri("work", "jobs", "--until-empty", "--", "sh", "-c", "exit 65");
    assertThat(worked.exit()).as(worked.err()).isZero();

    assertThat(released("receive", "jobs-dlq", "--ack").ok().field("body"))
        .containsExactly("poison");
  }

  /** The old tool is a program that was compiled against the release's API. */
  @Test
  void aProgramAndABucketOfTheReleaseWorkUnchangedOnThePresentLibraries() throws Exception {
    released("create", "jobs").ok();
    released("send", "jobs", "before").ok();

    onPresentLibraries("send", "jobs", "after").ok();
    onPresentLibraries(
            "work", "jobs", "--until-empty", "--", "sh", "-c", "cat >> handled; echo >> handled")
        .ok();

    assertThat(Files.readAllLines(directory.resolve("handled")))
        .containsExactlyInAnyOrder("before", "after");
    // Only the present engine can open this one, which shows that it is the engine in use.
    processes.okuri("create", "modern", "--format", "2").ok();
    onPresentLibraries("stats", "modern").ok();
  }

  @Test
  void bothWorkOneQueueUntilAnUpgradeShutsTheReleaseOut() throws Exception {
    released("create", "jobs", "--visibility", "5s").ok();
    Running oldSender = processes.startOkuriFrom(release, "send", "jobs", "--lines", "-");
    Running newSender = processes.startOkuri("send", "jobs", "--lines", "-");
    Running oldWorker = startWorker(release, "old");
    Running newWorker = startWorker(Processes.TARGET, "new");

    // Format 1: both send, and both work.
    for (int round = 0; round < 5; round++) {
      feed(oldSender, numbered("from-old-" + round, 20));
      feed(newSender, numbered("from-new-" + round, 20));
      Await.lines(oldSender.out(), 20 * (round + 1));
      Await.lines(newSender.out(), 20 * (round + 1));
    }
    await(() -> bodies("finished", "").containsAll(sent));
    assertThat(bodies("finished", "old")).isNotEmpty();
    assertThat(bodies("finished", "new")).isNotEmpty();

    // A worker runs one job at a time, so each gets one of these. A rival then stands ready.
    feed(oldSender, List.of("held-1", "held-2"));
    await(() -> !held("old").isEmpty() && !held("new").isEmpty());
    String pinned = held("old").get(0);
    String longJob = held("new").get(0);
    Running rival = startWorker(Processes.TARGET, "rival");
    feed(oldSender, List.of("for-the-rival"));
    await(() -> bodies("finished", "rival").contains("for-the-rival"));
    awaitLeaseWrites(1, 2, 2, longJob);
    await(() -> stats("ready", "inFlight").equals(List.of(0, 2)));
    assertThat(held("rival")).as("taken from a lease of the queue's own format").isEmpty();

    processes.okuri("upgrade", "jobs", "--yes").ok();

    List<String> confirmed = Await.lines(oldSender.out(), 103);
    write(oldSender, List.of("refused"));
    oldSender.process().getOutputStream().close();
    assertThat(oldSender.result().failed(1, NAMES_THE_RELEASE).lines()).isEqualTo(confirmed);
    feed(newSender, numbered("upgraded", 20));
    newSender.process().getOutputStream().close();
    newSender.succeeded();

    // Leases are written half a visibility timeout apart, so seven writes span three timeouts.
    awaitLeaseWrites(2, 1, 7, longJob);
    await(() -> bodies("finished", "rival").contains(pinned));
    // The old worker still renews, so it lost the message to the upgrade and not to a lapse.
    awaitLeaseWrites(1, 1, 2, longJob);
    Files.createFile(directory.resolve("go"));
    await(() -> bodies("finished", "").containsAll(sent));
    await(() -> stats("ready", "inFlight", "delayed").equals(List.of(0, 0, 0)));

    // The totals count from the upgrade, so the two held messages were acked but not sent.
    assertThat(stats("sent", "acked", "deadLetters")).containsExactly(20, 22, 0);
    assertThat(Set.copyOf(bodies("started", ""))).isEqualTo(sent);
    assertThat(held("old")).containsExactly(pinned);
    assertThat(held("new")).containsExactly(longJob);
    assertThat(held("rival")).containsExactly(pinned);
    assertThat(bodies("finished", "new")).containsOnlyOnce(longJob);
    assertThat(bodies("started", "old")).noneMatch(body -> body.startsWith("upgraded"));

    // With every other writer gone, any change to the bucket would be the refused send's.
    oldWorker.kill();
    for (Running worker : List.of(newWorker, rival)) {
      worker.terminate();
      RunResult stopped = worker.result();
      assertThat(stopped.exit()).as(stopped.err()).isZero();
    }
    processes.okuri("check", "jobs").ok();
    Map<String, String> before = objects();
    released("send", "jobs", "refused").failed(1, NAMES_THE_RELEASE);
    assertThat(objects()).isEqualTo(before);
  }

  private RunResult released(String... args) throws Exception {
    return processes.startOkuriFrom(release, args).result();
  }

  private RunResult onPresentLibraries(String... args) throws Exception {
    String classPath =
        Path.of("target/lib").toAbsolutePath()
            + "/*"
            + File.pathSeparator
            + release.resolve("okuri-cli.jar");
    String java = Path.of(System.getProperty("java.home"), "bin", "java").toString();
    return processes
        .start(
            Stream.concat(
                    Stream.of(
                        java, "-XX:TieredStopAtLevel=1", "-cp", classPath, "io.okuri.cli.Main"),
                    Stream.of(args))
                .toArray(String[]::new))
        .result();
  }

  private Running startWorker(Path build, String name) throws IOException {
    Running worker = processes.startOkuriFrom(build, "work", "jobs", "--", "sh", "-c", JOB, name);
    workers.add(worker);
    return worker;
  }

  private static List<String> numbered(String prefix, int count) {
    return IntStream.range(0, count).mapToObj(i -> prefix + "-" + i).toList();
  }

  /** Gives a sender bodies that must all be handled. */
  private void feed(Running sender, List<String> bodies) throws IOException {
    sent.addAll(bodies);
    write(sender, bodies);
  }

  private static void write(Running sender, List<String> bodies) throws IOException {
    sender.process().getOutputStream().write((String.join("\n", bodies) + "\n").getBytes(UTF_8));
    sender.process().getOutputStream().flush();
  }

  /** The bodies that a worker, or with "" any worker, has written to a log of {@link #JOB}. */
  private List<String> bodies(String log, String worker) throws IOException {
    return Await.wholeLines(directory.resolve(log)).stream()
        .filter(line -> line.startsWith(worker))
        .map(line -> line.substring(line.indexOf(' ') + 1))
        .toList();
  }

  private List<String> held(String worker) throws IOException {
    return bodies("started", worker).stream().filter(body -> body.startsWith("held")).toList();
  }

  private List<Integer> stats(String... figures) throws Exception {
    RunResult stats = processes.okuri("stats", "jobs", "--json").ok();
    return Stream.of(figures).map(figure -> Integer.valueOf(stats.field(figure).get(0))).toList();
  }

  /** Waits for a condition, and fails at once if a worker ends. */
  private void await(Callable<Boolean> condition) throws Exception {
    Await.until(
        () -> {
          for (Running worker : workers) {
            assertThat(worker.process().isAlive()).as(Files.readString(worker.err())).isTrue();
          }
          return condition.call();
        });
  }

  /**
   * Waits until so many leases of a format have each been seen with so many contents. It fails at
   * once if the long job starts again, since its lease is then written no more.
   */
  private void awaitLeaseWrites(int format, int leases, int writes, String longJob)
      throws Exception {
    Map<String, Set<ByteBuffer>> seen = new HashMap<>();
    await(
        () -> {
          assertThat(held("")).as("the long job's runs").containsOnlyOnce(longJob);
          Thread.sleep(200); // Spares the server.
          leases()
              .forEach(
                  (key, lease) -> {
                    if (lease.get(VERSION_OFFSET) == format) {
                      seen.computeIfAbsent(key, k -> new HashSet<>()).add(lease);
                    }
                  });
          return seen.values().stream().filter(all -> all.size() >= writes).count() >= leases;
        });
  }

  private Map<String, ByteBuffer> leases() {
    Map<String, ByteBuffer> leases = new HashMap<>();
    for (String key : objects().keySet()) {
      if (key.endsWith(".lease")) {
        try {
          leases.put(
              key,
              bucket
                  .client()
                  .getObjectAsBytes(get -> get.bucket(bucket.name()).key(key))
                  .asByteBuffer());
        } catch (NoSuchKeyException deletedSinceTheListing) {
          // Its worker has finished with it.
        }
      }
    }
    return leases;
  }

  /** The ETag of every object in the bucket, by its key. */
  private Map<String, String> objects() {
    return bucket
        .client()
        .listObjectsV2Paginator(list -> list.bucket(bucket.name()))
        .contents()
        .stream()
        .collect(toMap(S3Object::key, S3Object::eTag));
  }
}
