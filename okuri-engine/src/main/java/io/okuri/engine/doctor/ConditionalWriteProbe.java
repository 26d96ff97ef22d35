package io.okuri.engine.doctor;

import static java.nio.charset.StandardCharsets.US_ASCII;
import static java.util.concurrent.CompletableFuture.completedFuture;
import static java.util.concurrent.CompletableFuture.failedFuture;

import io.okuri.Finding;
import io.okuri.StoreException;
import io.okuri.engine.port.Futures;
import io.okuri.engine.port.MonotonicTime;
import io.okuri.engine.port.Ports;
import io.okuri.engine.port.RetryingStore;
import io.okuri.spi.Version;
import io.okuri.spi.WriteResult;
import java.util.ArrayList;
import java.util.Collections;
import java.util.List;
import java.util.Optional;
import java.util.concurrent.CompletableFuture;
import java.util.function.Function;
import java.util.function.Supplier;

/** Tries a store's conditional writes on scratch keys, which {@link #cleanUp} deletes. */
final class ConditionalWriteProbe {
  private static final int TRIES = 4;
  private static final int RACERS = 8;

  private final Ports ports;
  private final RetryingStore bucket;
  private final String prefix;
  private final List<String> keys = new ArrayList<>();

  ConditionalWriteProbe(Ports ports) {
    this.ports = ports;
    this.bucket = new RetryingStore(ports);
    this.prefix = "probes/" + ports.newId() + "/";
  }

  String prefix() {
    return prefix;
  }

  String newKey() {
    keys.add(prefix + keys.size());
    return keys.get(keys.size() - 1);
  }

  /** Bytes that no other write has, so that even a content hash gives them a new version. */
  byte[] newBody() {
    return ports.newId().toString().getBytes(US_ASCII);
  }

  CompletableFuture<Finding> createOfAnExistingKey() {
    return refusal(
        "rule 1", "a create of an existing key", key -> completedFuture(Optional.empty()));
  }

  CompletableFuture<Finding> replaceWithAStaleVersion() {
    return refusal(
        "rule 2",
        "a replace with a stale version",
        first ->
            write(first.key(), Optional.of(first.version()))
                .thenCompose(this::awaitInterval)
                .thenApply(second -> Optional.of(first.version())));
  }

  CompletableFuture<Finding> racingCreates() {
    return race("rule 3", "creates", newKey(), Optional.empty());
  }

  CompletableFuture<Finding> racingReplaces() {
    return retrying(this::created, TRIES)
        .thenCompose(
            first -> race("rule 4", "replaces", first.key(), Optional.of(first.version())));
  }

  CompletableFuture<Void> cleanUp() {
    return bucket.delete(List.copyOf(keys));
  }

  /** As {@link #cleanUp}, with only a moment's wait for a store that has just failed. */
  CompletableFuture<Void> cleanUpQuickly() {
    return bucket.until(ports.loop().now()).delete(List.copyOf(keys));
  }

  private record Written(String key, Version version) {}

  /** Creates a key, has a false condition made for it, and sees whether the store minds. */
  private CompletableFuture<Finding> refusal(
      String rule,
      String what,
      Function<Written, CompletableFuture<Optional<Version>>> falseCondition) {
    Function<Written, CompletableFuture<WriteResult>> violate =
        first ->
            falseCondition
                .apply(first)
                .thenCompose(wrong -> bucket.write(first.key(), wrong, newBody()));
    return retrying(
            () -> created().thenCompose(violate).thenApply(ConditionalWriteProbe::known), TRIES)
        .thenApply(
            result ->
                result instanceof WriteResult.Applied
                    ? new Finding(
                        Finding.Severity.FAILURE,
                        rule,
                        what + " was applied: the store ignores conditions")
                    : new Finding(Finding.Severity.OK, rule, what + " is refused"));
  }

  private CompletableFuture<Finding> race(
      String rule, String what, String key, Optional<Version> expected) {
    return Futures.each(
            Collections.nCopies(RACERS, key),
            same ->
                Futures.either(
                    bucket.write(same, expected, newBody()),
                    result -> completedFuture(result instanceof WriteResult.Applied),
                    failure ->
                        Futures.isRetryable(failure)
                            ? completedFuture(false)
                            : failedFuture(failure)))
        .thenApply(
            won -> {
              int winners = Collections.frequency(won, true);
              Finding.Severity severity =
                  switch (winners) {
                    case 0 -> Finding.Severity.UNSEEN;
                    case 1 -> Finding.Severity.OK;
                    default -> Finding.Severity.FAILURE;
                  };
              return new Finding(
                  severity, rule, "%d of %d racing %s won".formatted(winners, RACERS, what));
            });
  }

  private CompletableFuture<Written> created() {
    return write(newKey(), Optional.empty()).thenCompose(this::awaitInterval);
  }

  private CompletableFuture<Written> write(String key, Optional<Version> expected) {
    return bucket
        .write(key, expected, newBody())
        .thenApply(
            result -> {
              if (known(result) instanceof WriteResult.Applied applied) {
                return new Written(key, applied.version());
              }
              throw new StoreException(
                  StoreException.Kind.UNAVAILABLE,
                  "write " + key + ": refused, though its condition held");
            });
  }

  private CompletableFuture<Written> awaitInterval(Written written) {
    return ports.loop().sleep(ports.store().limits().writeInterval()).thenApply(woken -> written);
  }

  /** An unanswered write shows nothing about conditions, so the probe starts over on a new key. */
  private <T> CompletableFuture<T> retrying(Supplier<CompletableFuture<T>> probe, int tries) {
    // A request that has hung until its timeout has had its time.
    MonotonicTime timeUp = ports.loop().now().plus(ports.timeout());
    return Futures.recover(
        probe.get(),
        failure ->
            Futures.isRetryable(failure) && tries > 1 && !ports.loop().hasPassed(timeUp)
                ? ports
                    .loop()
                    .sleep(ports.backoff(1 + TRIES - tries))
                    .thenCompose(woken -> retrying(probe, tries - 1))
                : failedFuture(failure));
  }

  private static WriteResult known(WriteResult result) {
    if (result instanceof WriteResult.Unknown unknown) {
      throw unknown.cause();
    }
    return result;
  }
}
