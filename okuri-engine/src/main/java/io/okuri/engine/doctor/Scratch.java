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
import io.okuri.spi.ReadResult;
import io.okuri.spi.StoredObject;
import io.okuri.spi.Version;
import io.okuri.spi.WriteResult;
import java.util.ArrayList;
import java.util.Arrays;
import java.util.List;
import java.util.Optional;
import java.util.concurrent.CompletableFuture;
import java.util.function.Function;
import java.util.function.Supplier;

/** The keys that the probes of one check write, which {@link #cleanUp} deletes. */
final class Scratch {
  private static final int TRIES = 4;

  private final Ports ports;
  private final RetryingStore bucket;
  private final String prefix;
  private final List<String> keys = new ArrayList<>();
  private int names;

  /** What a key was given. */
  record Written(String key, StoredObject object) {
    Version version() {
      return object.version();
    }

    boolean isIn(ReadResult found) {
      return found instanceof StoredObject other && Arrays.equals(other.body(), object.body());
    }
  }

  Scratch(Ports ports) {
    this.ports = ports;
    this.bucket = new RetryingStore(ports);
    this.prefix = "probes/" + ports.newId() + "/";
  }

  static Finding kept(int rule, String detail) {
    return new Finding(Finding.Severity.OK, "rule " + rule, detail);
  }

  RetryingStore bucket() {
    return bucket;
  }

  String newKey() {
    return remember(prefix + ports.newId());
  }

  /** A prefix with nothing under it. Each key that is made from it must be remembered. */
  String newDirectory() {
    return prefix + names++ + "/";
  }

  String remember(String key) {
    keys.add(key);
    return key;
  }

  /** Bytes that no other write has, so that even a content hash gives them a new version. */
  byte[] newBody() {
    return (prefix + names++).getBytes(US_ASCII);
  }

  CompletableFuture<ReadResult> read(String key) {
    return bucket.read(key, Optional.empty());
  }

  /** Sends one write, and fails unless it is answered. */
  CompletableFuture<WriteResult> write(String key, Optional<Version> expected, byte[] body) {
    return bucket
        .write(key, expected, body)
        .thenCompose(
            result ->
                result instanceof WriteResult.Unknown unknown
                    ? failedFuture(unknown.cause())
                    : completedFuture(result));
  }

  /** Creates a key that has never been written. */
  CompletableFuture<Written> create(String key, byte[] body) {
    return apply(
        key,
        Optional.empty(),
        body,
        found -> {
          BrokenRule.unless(
              found instanceof ReadResult.Absent,
              16,
              "a new key has another key's object, as if a_b, A_b and a-b were one name");
          return new StoreException(
              StoreException.Kind.UNAVAILABLE, "create " + key + ": refused, yet absent");
        });
  }

  /**
   * Sends a write whose condition holds. One that was refused for its own first try has landed.
   *
   * @param ifRefused gives the failure, from what the key has in place of the body
   */
  CompletableFuture<Written> apply(
      String key,
      Optional<Version> expected,
      byte[] body,
      Function<ReadResult, RuntimeException> ifRefused) {
    return write(key, expected, body)
        .thenCompose(
            result ->
                result instanceof WriteResult.Applied applied
                    ? CompletableFuture.<ReadResult>completedFuture(
                        new StoredObject(body, applied.version()))
                    : read(key))
        .thenApply(
            found -> {
              if (found instanceof StoredObject object && Arrays.equals(object.body(), body)) {
                return new Written(key, object);
              }
              throw ifRefused.apply(found);
            });
  }

  /** Waits until a key that was just written may be written again. */
  <T> CompletableFuture<T> awaitInterval(T value) {
    return ports.loop().sleep(ports.store().limits().writeInterval()).thenApply(woken -> value);
  }

  /**
   * Runs a probe, and gives its findings or that of the rule which it saw broken. An unanswered
   * write shows nothing, so after one the probe starts over, and must then use new keys.
   */
  CompletableFuture<List<Finding>> run(Supplier<CompletableFuture<List<Finding>>> probe) {
    return Futures.recover(
        retrying(probe, 1, Optional.empty()),
        failure ->
            failure instanceof BrokenRule broken
                ? completedFuture(List.of(broken.finding()))
                : failedFuture(failure));
  }

  CompletableFuture<Void> cleanUp() {
    return bucket.delete(List.copyOf(keys));
  }

  /** As {@link #cleanUp}, with only a moment's wait for a store that has just failed. */
  CompletableFuture<Void> cleanUpQuickly() {
    return bucket.until(ports.loop().now()).delete(List.copyOf(keys));
  }

  /** If any try met an {@code outage}, that is blamed, and not what could be chance. */
  private <T> CompletableFuture<T> retrying(
      Supplier<CompletableFuture<T>> probe, int attempt, Optional<RuntimeException> outage) {
    // A request that has hung until its timeout has had its time.
    MonotonicTime timeUp = ports.loop().now().plus(ports.timeout());
    return Futures.recover(
        probe.get(),
        failure -> {
          boolean chance = failure instanceof BrokenRule broken && broken.couldBeChance();
          if (!chance && !Futures.isRetryable(failure)) {
            return failedFuture(failure);
          }
          Optional<RuntimeException> lastOutage = chance ? outage : Optional.of(failure);
          if (attempt == TRIES || (!chance && ports.loop().hasPassed(timeUp))) {
            return failedFuture(lastOutage.orElse(failure));
          }
          return ports
              .loop()
              .sleep(ports.backoff(attempt))
              .thenCompose(woken -> retrying(probe, attempt + 1, lastOutage));
        });
  }
}
