package io.okuri.engine.queue;

import static java.util.concurrent.CompletableFuture.completedFuture;
import static java.util.concurrent.CompletableFuture.failedFuture;

import io.okuri.QueueName;
import io.okuri.StoreException;
import io.okuri.UnsupportedFormatException;
import io.okuri.engine.format.ShardKeys;
import io.okuri.engine.manifest.ManifestState;
import io.okuri.engine.manifest.QueueDefinition;
import io.okuri.engine.port.Futures;
import io.okuri.engine.port.Ports;
import io.okuri.engine.port.RetryingStore;
import io.okuri.engine.storage.ManifestStore;
import io.okuri.engine.value.Formats;
import java.util.ArrayDeque;
import java.util.Deque;
import java.util.List;
import java.util.Map;
import java.util.OptionalInt;
import java.util.OptionalLong;
import java.util.TreeMap;
import java.util.concurrent.CompletableFuture;
import java.util.stream.IntStream;
import java.util.stream.Stream;

/** Finds the queues of a store. Deleted ones leave tombstones, so each manifest has to be read. */
final class QueueCatalog {
  private static final int PARALLEL_READS = 16;

  private final Ports ports;
  private final Deque<QueueName> candidates = new ArrayDeque<>();

  /** Each live queue, with its format. */
  private final Map<QueueName, Integer> live = new TreeMap<>();

  private boolean stopAtNewestFormat;

  QueueCatalog(Ports ports) {
    this.ports = ports;
  }

  CompletableFuture<List<QueueName>> liveQueues() {
    return new RetryingStore(ports)
        .list(ShardKeys.MANIFESTS, this::examine)
        .thenApply(listed -> List.copyOf(live.keySet()));
  }

  /** The highest format of any queue, if there is a queue. */
  CompletableFuture<OptionalInt> highestFormat() {
    stopAtNewestFormat = true;
    return liveQueues().thenApply(found -> highestSeen());
  }

  /** The format of one queue, if it is live. */
  CompletableFuture<OptionalInt> formatOf(QueueName name) {
    stopAtNewestFormat = true;
    return examine(name).thenApply(examined -> highestSeen());
  }

  private OptionalInt highestSeen() {
    return live.values().stream().mapToInt(format -> format).max();
  }

  /** How many messages a queue has, if it exists. Unlike opening it, this never writes. */
  CompletableFuture<OptionalLong> sizeOf(QueueName name) {
    return read(name, 0)
        .thenCompose(
            root -> {
              if (root.definition().phase() != QueueDefinition.Phase.LIVE) {
                return completedFuture(OptionalLong.empty());
              }
              List<Integer> others = IntStream.range(1, root.settings().shards()).boxed().toList();
              return Futures.each(others, shard -> read(name, shard))
                  .thenApply(rest -> rest.stream().mapToLong(ManifestState::size).sum())
                  .thenApply(size -> OptionalLong.of(root.size() + size));
            });
  }

  private CompletableFuture<ManifestState> read(QueueName name, int shard) {
    ManifestStore manifests = new ManifestStore(ports, new ShardKeys(name, shard));
    return manifests.refresh().thenApply(fresh -> manifests.state());
  }

  private CompletableFuture<Void> examine(List<String> keys) {
    keys.forEach(key -> ShardKeys.queueOf(key).ifPresent(candidates::add));
    return Futures.repeat(
        ports.loop(),
        () -> {
          if (stopAtNewestFormat && live.containsValue(Formats.NEWEST)) {
            candidates.clear();
          }
          List<QueueName> some =
              Stream.generate(candidates::remove)
                  .limit(Math.min(PARALLEL_READS, candidates.size()))
                  .toList();
          return Futures.each(some, this::examine).thenApply(read -> !candidates.isEmpty());
        });
  }

  private CompletableFuture<Void> examine(QueueName name) {
    return Futures.recover(
        read(name, 0)
            .thenAccept(
                root -> {
                  if (root.definition().phase() == QueueDefinition.Phase.LIVE) {
                    live.put(name, root.settings().format());
                  }
                }),
        failure -> {
          // Credentials that may use only some queues must still be able to create one.
          if (failure instanceof StoreException
              && (!stopAtNewestFormat || Futures.isRetryable(failure))) {
            return failedFuture(failure);
          }
          // A queue that cannot be understood is listed, and explains itself when it is opened.
          live.put(name, failure instanceof UnsupportedFormatException ? Formats.NEWEST : 1);
          return Futures.done();
        });
  }
}
