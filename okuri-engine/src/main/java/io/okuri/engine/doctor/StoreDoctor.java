package io.okuri.engine.doctor;

import static io.okuri.engine.value.Comparables.max;
import static java.util.concurrent.CompletableFuture.completedFuture;
import static java.util.stream.Collectors.toSet;

import io.okuri.Diagnosis;
import io.okuri.Durations;
import io.okuri.Finding;
import io.okuri.StoreException;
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
import java.util.LinkedHashSet;
import java.util.List;
import java.util.Optional;
import java.util.Set;
import java.util.concurrent.CompletableFuture;
import java.util.function.Function;
import java.util.function.Supplier;
import java.util.stream.Stream;

/** Examines a store: its settings, the caller's permissions, the rules, latency and clock. */
public final class StoreDoctor {
  private static final int SAMPLES = 5;
  private static final int RACES = 4;
  private static final int RACERS = 8;

  /** Few, since a server may turn away only one loser a second. */
  private static final int RACERS_AT_CREATION = 3;

  private static final Duration SLOW = Duration.ofSeconds(1);

  /** Servers tell the time to the second, so less than this cannot be measured. */
  private static final Duration NOTABLE_SKEW = Duration.ofSeconds(5);

  private final Ports ports;
  private final RetryingStore bucket;
  private final Scratch scratch;
  private final ConditionalWriteProbe writes;
  private final ObjectProbe objects;
  private final Set<Finding> findings = new LinkedHashSet<>();

  private StoreDoctor(Ports ports) {
    this.ports = ports;
    this.bucket = new RetryingStore(ports);
    this.scratch = new Scratch(ports);
    this.writes = new ConditionalWriteProbe(scratch);
    this.objects = new ObjectProbe(scratch);
  }

  /** The short form, for when a queue is created: fails if the store breaks a rule. */
  public static CompletableFuture<Void> requireConditions(Ports ports) {
    return new StoreDoctor(ports).requireRules();
  }

  public static CompletableFuture<Diagnosis> examine(Ports ports) {
    return new StoreDoctor(ports).examine();
  }

  private CompletableFuture<Void> requireRules() {
    List<Supplier<CompletableFuture<List<Finding>>>> probes =
        new ArrayList<>(
            List.of(
                writes::createOfAnExistingKey,
                writes::replaceWithAStaleVersion,
                writes::replaceAfterARead,
                objects::bodyAndRanges,
                objects::listing));
    // A store that limits the writes to one key would only throttle a race.
    if (ports.store().limits().writeInterval().isZero()) {
      probes.add(() -> writes.racingCreates(RACERS_AT_CREATION));
      probes.add(() -> writes.racingReplaces(RACERS_AT_CREATION));
    }
    CompletableFuture<List<List<Finding>>> checked = Futures.each(probes, scratch::run);
    return Futures.recover(
            Futures.either(
                checked, passed -> scratch.cleanUp(), failed -> scratch.cleanUpQuickly()),
            harmless -> Futures.done())
        .thenCompose(clean -> checked)
        .thenAccept(all -> all.stream().flatMap(List::stream).forEach(StoreDoctor::requirePassed));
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
                  .thenApply(done -> new Diagnosis(store.server(), report(), store.caveats()));
            });
  }

  private CompletableFuture<?> tryRequests() {
    List<String> keys = Stream.generate(scratch::newKey).limit(SAMPLES).toList();
    return note("write", timed("write", keys, this::write))
        .thenCompose(
            writable ->
                writable
                    ? note("read", timed("read", keys, this::read))
                        .thenCompose(next -> rules())
                        .thenCompose(next -> noteAll("size", scratch.run(objects::largestBody)))
                        .thenCompose(next -> note("delete", delete(keys)))
                    : completedFuture(false));
  }

  /** A probe that could not be run is noted under the subject that is given for it here. */
  private CompletableFuture<?> rules() {
    CompletableFuture<List<Finding>> list = scratch.run(objects::listing);
    CompletableFuture<List<Finding>> create = scratch.run(writes::createOfAnExistingKey);
    CompletableFuture<List<Finding>> stale = scratch.run(writes::replaceWithAStaleVersion);
    CompletableFuture<List<Finding>> current = scratch.run(writes::replaceAfterARead);
    CompletableFuture<List<Finding>> body = scratch.run(objects::bodyAndRanges);
    return note("list", list.thenApply(done -> new Finding(Finding.Severity.OK, "list", "allowed")))
        .thenCompose(listed -> listed ? noteAll("rule 18", list) : completedFuture(false))
        .thenCompose(next -> noteAll("rule 1", create))
        .thenCompose(next -> noteAll("rule 2", stale))
        .thenCompose(next -> noteAll("rule 6", current))
        .thenCompose(next -> noteAll("rule 13", body))
        .thenCompose(next -> note("rule 3", worstOf(() -> writes.racingCreates(RACERS))))
        .thenCompose(next -> note("rule 4", worstOf(() -> writes.racingReplaces(RACERS))));
  }

  private CompletableFuture<Finding> worstOf(Supplier<CompletableFuture<List<Finding>>> race) {
    return Futures.each(Collections.nCopies(RACES, race), scratch::run)
        .thenApply(
            all ->
                all.stream()
                    .flatMap(List::stream)
                    .max(Comparator.comparing(Finding::severity))
                    .orElseThrow());
  }

  private CompletableFuture<Boolean> note(String subject, CompletableFuture<Finding> check) {
    return noteAll(subject, check.thenApply(List::of));
  }

  /** Adds a check's findings, or its failure as one, and says whether it passed. */
  private CompletableFuture<Boolean> noteAll(
      String subject, CompletableFuture<List<Finding>> check) {
    return Futures.recover(
            check, e -> completedFuture(List.of(failure(subject, "" + e.getMessage()))))
        .thenApply(
            found -> {
              findings.addAll(found);
              return found.stream().noneMatch(StoreDoctor::isFailure);
            });
  }

  /**
   * The findings, with those of the rules last and by number. One probe's failure outweighs
   * another's pass.
   */
  private List<Finding> report() {
    Set<String> failed =
        findings.stream().filter(StoreDoctor::isFailure).map(Finding::subject).collect(toSet());
    return findings.stream()
        .filter(
            finding ->
                ruleOf(finding) == 0 || isFailure(finding) || !failed.contains(finding.subject()))
        .sorted(Comparator.comparing(StoreDoctor::ruleOf))
        .toList();
  }

  private static int ruleOf(Finding finding) {
    return finding.subject().matches("rule \\d\\d?")
        ? Integer.parseInt(finding.subject().substring("rule ".length()))
        : 0;
  }

  private static boolean isFailure(Finding finding) {
    return finding.severity() == Finding.Severity.FAILURE;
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
    return bucket.upload(key, scratch.newBody(), ports.loop().now().plus(SLOW));
  }

  private CompletableFuture<?> read(String key) {
    return bucket
        .read(key, Optional.empty())
        .thenAccept(
            found ->
                require(found instanceof StoredObject, "a key that was just written is absent"));
  }

  /** Reading the deleted keys also shows that a missing key is not reported as forbidden. */
  private CompletableFuture<Finding> delete(List<String> keys) {
    return scratch
        .cleanUp()
        .thenCompose(deleted -> Futures.each(keys, key -> bucket.read(key, Optional.empty())))
        .thenAccept(
            found ->
                require(
                    found.stream().allMatch(ReadResult.Absent.class::isInstance),
                    "a deleted key is still there"))
        .thenApply(done -> new Finding(Finding.Severity.OK, "delete", "allowed"));
  }

  private Finding skew(Instant asked, Optional<Instant> serverTime) {
    if (serverTime.isEmpty()) {
      return new Finding(Finding.Severity.UNSEEN, "clock", "the store does not tell the time");
    }
    Duration behind = Duration.between(ports.now(), serverTime.get());
    Duration ahead = Duration.between(serverTime.get(), asked);
    Duration skew = max(behind, ahead);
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
    String problem =
        "the store is not fit for a queue, as it breaks %s: %s"
            .formatted(finding.subject(), finding.detail());
    // A store that refuses good writes can run no queue, but it loses nothing.
    if (isFailure(finding) && ruleOf(finding) == 6) {
      throw new StoreException(StoreException.Kind.REJECTED, problem);
    }
    require(!isFailure(finding), problem);
  }
}
