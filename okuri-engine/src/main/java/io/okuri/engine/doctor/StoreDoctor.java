package io.okuri.engine.doctor;

import static java.util.concurrent.CompletableFuture.completedFuture;

import io.okuri.Diagnosis;
import io.okuri.Durations;
import io.okuri.Finding;
import io.okuri.UnsafeStoreException;
import io.okuri.engine.port.Futures;
import io.okuri.engine.port.MonotonicTime;
import io.okuri.engine.port.Ports;
import io.okuri.engine.port.RetryingStore;
import io.okuri.spi.ReadResult;
import io.okuri.spi.StoredObject;
import java.time.Duration;
import java.time.Instant;
import java.util.ArrayList;
import java.util.Collections;
import java.util.Comparator;
import java.util.HashSet;
import java.util.List;
import java.util.Optional;
import java.util.Set;
import java.util.concurrent.CompletableFuture;
import java.util.function.Function;
import java.util.function.Supplier;
import java.util.stream.Stream;

/** Examines a store: its settings, the caller's permissions, its conditions, latency and clock. */
public final class StoreDoctor {
  private static final int SAMPLES = 5;
  private static final int RACES = 4;
  private static final Duration SLOW = Duration.ofSeconds(1);

  /** Servers tell the time to the second, so less than this cannot be measured. */
  private static final Duration NOTABLE_SKEW = Duration.ofSeconds(5);

  private final Ports ports;
  private final RetryingStore bucket;
  private final ConditionalWriteProbe probe;
  private final List<Finding> findings = new ArrayList<>();

  private StoreDoctor(Ports ports) {
    this.ports = ports;
    this.bucket = new RetryingStore(ports);
    this.probe = new ConditionalWriteProbe(ports);
  }

  /** The short form, for when a queue is created: fails if the store ignores conditions. */
  public static CompletableFuture<Void> requireConditions(Ports ports) {
    ConditionalWriteProbe probe = new ConditionalWriteProbe(ports);
    CompletableFuture<List<Finding>> checked =
        Futures.all(List.of(probe.createOfAnExistingKey(), probe.replaceWithAStaleVersion()));
    return Futures.recover(
            Futures.either(checked, passed -> probe.cleanUp(), failed -> probe.cleanUpQuickly()),
            harmless -> Futures.done())
        .thenCompose(clean -> checked)
        .thenAccept(findings -> findings.forEach(StoreDoctor::requirePassed));
  }

  public static CompletableFuture<Diagnosis> examine(Ports ports) {
    return new StoreDoctor(ports).examine();
  }

  private CompletableFuture<Diagnosis> examine() {
    Instant asked = ports.now();
    return bucket
        .describe()
        .thenCompose(
            store -> {
              findings.addAll(store.findings());
              findings.add(skew(asked, store.serverTime()));
              return tryRequests()
                  .thenApply(done -> new Diagnosis(store.server(), findings, store.caveats()));
            });
  }

  private CompletableFuture<?> tryRequests() {
    List<String> keys = Stream.generate(probe::newKey).limit(SAMPLES).toList();
    return note("write", timed("write", keys, this::write))
        .thenCompose(
            writable ->
                writable
                    ? note("read", timed("read", keys, this::read))
                        .thenCompose(next -> note("list", list(keys)))
                        .thenCompose(next -> conditions())
                        .thenCompose(next -> note("delete", delete(keys.get(0))))
                    : completedFuture(false));
  }

  private CompletableFuture<?> conditions() {
    CompletableFuture<Finding> create = probe.createOfAnExistingKey();
    CompletableFuture<Finding> replace = probe.replaceWithAStaleVersion();
    return note("rule 1", create)
        .thenCompose(next -> note("rule 2", replace))
        .thenCompose(next -> note("rule 3", worstOf(probe::racingCreates)))
        .thenCompose(next -> note("rule 4", worstOf(probe::racingReplaces)));
  }

  private static CompletableFuture<Finding> worstOf(Supplier<CompletableFuture<Finding>> race) {
    return Futures.all(Stream.generate(race).limit(RACES).toList())
        .thenApply(all -> Collections.max(all, Comparator.comparing(Finding::severity)));
  }

  /** Adds a check's finding, or its failure as one, and says whether it passed. */
  private CompletableFuture<Boolean> note(String subject, CompletableFuture<Finding> check) {
    return Futures.recover(check, e -> completedFuture(failure(subject, "" + e.getMessage())))
        .thenApply(
            finding -> findings.add(finding) && finding.severity() != Finding.Severity.FAILURE);
  }

  private CompletableFuture<Finding> timed(
      String subject, List<String> keys, Function<String, CompletableFuture<?>> request) {
    List<Duration> times = new ArrayList<>();
    return Futures.repeat(
            ports.loop(),
            () -> {
              MonotonicTime start = ports.loop().now();
              return request
                  .apply(keys.get(times.size()))
                  .thenApply(
                      done ->
                          times.add(ports.loop().now().since(start)) && times.size() < keys.size());
            })
        .thenApply(
            done -> {
              Collections.sort(times);
              Duration median = times.get(times.size() / 2);
              return new Finding(
                  median.compareTo(SLOW) > 0 ? Finding.Severity.WARNING : Finding.Severity.OK,
                  subject,
                  "allowed; takes %d ms (median of %d)".formatted(median.toMillis(), times.size()));
            });
  }

  private CompletableFuture<?> write(String key) {
    return bucket.upload(key, probe.newBody(), ports.loop().now().plus(SLOW));
  }

  private CompletableFuture<?> read(String key) {
    return bucket
        .read(key, Optional.empty())
        .thenAccept(
            found ->
                require(found instanceof StoredObject, "a key that was just written is absent"));
  }

  private CompletableFuture<Finding> list(List<String> written) {
    Set<String> listed = new HashSet<>();
    return bucket
        .list(
            probe.prefix(),
            page -> {
              listed.addAll(page);
              return Futures.done();
            })
        .thenRun(
            () ->
                require(listed.containsAll(written), "keys that were just written are not listed"))
        .thenApply(done -> new Finding(Finding.Severity.OK, "list", "allowed"));
  }

  /** Reading the deleted key also shows that a missing key is not reported as forbidden. */
  private CompletableFuture<Finding> delete(String key) {
    return probe
        .cleanUp()
        .thenCompose(deleted -> bucket.read(key, Optional.empty()))
        .thenAccept(
            found -> require(found instanceof ReadResult.Absent, "a deleted key is still there"))
        .thenApply(done -> new Finding(Finding.Severity.OK, "delete", "allowed"));
  }

  private Finding skew(Instant asked, Optional<Instant> serverTime) {
    if (serverTime.isEmpty()) {
      return new Finding(Finding.Severity.UNSEEN, "clock", "the store does not tell the time");
    }
    Duration behind = Duration.between(ports.now(), serverTime.get());
    Duration ahead = Duration.between(serverTime.get(), asked);
    Duration skew = Collections.max(List.of(behind, ahead));
    if (skew.compareTo(NOTABLE_SKEW) <= 0) {
      return new Finding(
          Finding.Severity.OK,
          "clock",
          "within " + Durations.format(NOTABLE_SKEW) + " of the server's");
    }
    return new Finding(
        Finding.Severity.WARNING,
        "clock",
        "%ds %s the server's, which can make deliveries early, late or repeated"
            .formatted(skew.toSeconds(), skew.equals(ahead) ? "ahead of" : "behind"));
  }

  private static Finding failure(String subject, String detail) {
    return new Finding(Finding.Severity.FAILURE, subject, detail);
  }

  private static void require(boolean condition, String problem) {
    if (!condition) {
      throw new UnsafeStoreException(problem);
    }
  }

  private static void requirePassed(Finding finding) {
    require(
        finding.severity() != Finding.Severity.FAILURE,
        "%s (%s), so a queue on it would lose messages. Use a server that supports conditional writes"
            .formatted(finding.detail(), finding.subject()));
  }
}
