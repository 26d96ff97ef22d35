package io.okuri.engine.queue;

import static java.util.concurrent.CompletableFuture.completedFuture;
import static java.util.concurrent.CompletableFuture.failedFuture;

import io.okuri.QueueName;
import io.okuri.engine.manifest.SettingsRules;
import io.okuri.engine.port.Futures;
import io.okuri.engine.port.MonotonicTime;
import io.okuri.engine.port.Ports;
import io.okuri.engine.value.Formats;
import java.time.Duration;
import java.util.OptionalInt;
import java.util.concurrent.CompletableFuture;

/**
 * Chooses the format of a new queue that asks for none. Beside only queues of version 1 it is 1, so
 * that a rolling deploy or a rollback never meets a queue that the older release cannot read.
 */
final class DefaultFormat {
  /**
   * Finding out reads every queue of a store that has only version 1, so the answer is kept for a
   * while.
   */
  private static final Duration MEMORY = Duration.ofMinutes(1);

  private final Ports ports;
  private int format;
  private MonotonicTime knownUntil;

  DefaultFormat(Ports ports) {
    this.ports = ports;
    this.knownUntil = ports.loop().now();
  }

  /** Hears of a queue that exists. */
  void saw(int version) {
    if (version == Formats.NEWEST) {
      remember(version);
    }
  }

  /** A queue that is named for another's dead letters takes that one's format. */
  CompletableFuture<Integer> find(QueueName name) {
    return SettingsRules.sourceOf(name)
        .map(new QueueCatalog(ports)::formatOf)
        .orElseGet(() -> completedFuture(OptionalInt.empty()))
        .thenCompose(source -> source.isPresent() ? completedFuture(source.getAsInt()) : ofStore());
  }

  private CompletableFuture<Integer> ofStore() {
    if (!ports.loop().hasPassed(knownUntil)) {
      return completedFuture(format);
    }
    // Credentials that may not list every queue cannot rule out an older release's.
    return Futures.recover(
            new QueueCatalog(ports).highestFormat(),
            failure ->
                Futures.isRetryable(failure)
                    ? failedFuture(failure)
                    : completedFuture(OptionalInt.of(1)))
        .thenApply(
            highest -> {
              highest.ifPresent(this::remember);
              return highest.orElse(Formats.NEWEST);
            });
  }

  private void remember(int version) {
    format = version;
    knownUntil = ports.loop().now().plus(MEMORY);
  }
}
