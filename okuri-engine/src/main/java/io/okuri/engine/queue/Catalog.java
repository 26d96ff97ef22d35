package io.okuri.engine.queue;

import static java.util.concurrent.CompletableFuture.completedFuture;
import static java.util.concurrent.CompletableFuture.failedFuture;

import io.okuri.QueueName;
import io.okuri.engine.format.Keys;
import io.okuri.engine.model.Definition;
import io.okuri.engine.port.Bucket;
import io.okuri.engine.port.Futures;
import io.okuri.engine.port.Ports;
import io.okuri.engine.storage.Ring;
import io.okuri.spi.StoreException;
import java.util.ArrayDeque;
import java.util.Deque;
import java.util.List;
import java.util.Set;
import java.util.TreeSet;
import java.util.concurrent.CompletableFuture;
import java.util.stream.Stream;

/** Finds the queues of a store. Deleted ones leave tombstones, so each manifest has to be read. */
final class Catalog {
  private static final int PARALLEL_READS = 16;

  private final Ports ports;
  private final Deque<QueueName> candidates = new ArrayDeque<>();
  private final Set<QueueName> live = new TreeSet<>();

  Catalog(Ports ports) {
    this.ports = ports;
  }

  CompletableFuture<List<QueueName>> liveQueues() {
    return new Bucket(ports)
        .list(Keys.MANIFESTS, this::examine)
        .thenApply(listed -> List.copyOf(live));
  }

  private CompletableFuture<Void> examine(List<String> keys) {
    keys.forEach(key -> Keys.queueOf(key).ifPresent(candidates::add));
    return Futures.repeat(
        ports.loop(),
        () -> {
          List<QueueName> some =
              Stream.generate(candidates::remove)
                  .limit(Math.min(PARALLEL_READS, candidates.size()))
                  .toList();
          return Futures.each(some, this::examine).thenApply(read -> !candidates.isEmpty());
        });
  }

  private CompletableFuture<Boolean> examine(QueueName name) {
    Ring root = new Ring(ports, new Keys(name, 0));
    return Futures.recover(
            root.refresh()
                .thenApply(v -> root.state().definition().phase() == Definition.Phase.LIVE),
            // A queue that cannot be understood is listed, and explains itself when it is opened.
            failure ->
                failure instanceof StoreException ? failedFuture(failure) : completedFuture(true))
        .thenApply(isLive -> isLive && live.add(name));
  }
}
