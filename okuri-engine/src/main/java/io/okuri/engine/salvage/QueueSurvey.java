package io.okuri.engine.salvage;

import static java.util.concurrent.CompletableFuture.completedFuture;

import io.okuri.QueueName;
import io.okuri.engine.format.ShardKeys;
import io.okuri.engine.manifest.QueueDefinition;
import io.okuri.engine.port.Futures;
import io.okuri.engine.port.RetryingStore;
import io.okuri.engine.storage.ManifestSlotScan;
import java.util.Comparator;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.Set;
import java.util.SortedMap;
import java.util.TreeMap;
import java.util.TreeSet;
import java.util.concurrent.CompletableFuture;
import java.util.function.Function;
import java.util.stream.IntStream;

/**
 * What is left of a queue's manifests.
 *
 * @param rings by shard, each that has left any trace
 */
record QueueSurvey(QueueName name, SortedMap<Integer, ManifestSlotScan> rings) {
  static CompletableFuture<QueueSurvey> of(RetryingStore bucket, QueueName name) {
    SortedMap<Integer, Set<Integer>> expected = new TreeMap<>();
    Function<List<String>, CompletableFuture<Void>> note =
        keys -> {
          for (String key : keys) {
            ShardKeys.ownerOf(name, key)
                .ifPresent(
                    owner -> {
                      expect(expected, 0);
                      expect(expected, owner.shard()).add(owner.slotOf(key).orElse(0));
                    });
          }
          return Futures.done();
        };
    QueueSurvey survey = new QueueSurvey(name, new TreeMap<>());
    return bucket
        .list(ShardKeys.manifestsOf(name), note)
        .thenCompose(listed -> bucket.list(ShardKeys.objectsOf(name), note))
        .thenCompose(listed -> survey.read(bucket, expected, 0));
  }

  List<ManifestSlotScan> broken() {
    return rings.values().stream().filter(ring -> !ring.damage().isEmpty()).toList();
  }

  /** The root's own definition, if its newest manifest is known. */
  Optional<QueueDefinition> soundRoot() {
    return Optional.ofNullable(rings.get(0))
        .flatMap(ManifestSlotScan::head)
        .map(head -> head.state().definition());
  }

  /** The latest definition that any manifest has. */
  Optional<QueueDefinition> latestDefinition() {
    return rings.values().stream()
        .flatMap(ring -> ring.newestOfEachLineage().stream())
        .map(manifest -> manifest.state().definition())
        .max(Comparator.comparingLong(QueueDefinition::revision));
  }

  /** One shard at a time, since a ring can be large. */
  private CompletableFuture<QueueSurvey> read(
      RetryingStore bucket, SortedMap<Integer, Set<Integer>> expected, int from) {
    if (expected.tailMap(from).isEmpty()) {
      return completedFuture(this);
    }
    int shard = expected.tailMap(from).firstKey();
    return ManifestSlotScan.of(bucket, new ShardKeys(name, shard), expect(expected, shard))
        .thenCompose(
            ring -> {
              rings.put(shard, ring);
              soundRoot()
                  .filter(root -> root.phase() == QueueDefinition.Phase.LIVE && !root.spreading())
                  .ifPresent(
                      root ->
                          IntStream.range(0, root.settings().shards())
                              .forEach(i -> expect(expected, i)));
              return read(bucket, expected, shard + 1);
            });
  }

  /** Whatever a shard has, it had its first slot before that. */
  private static Set<Integer> expect(Map<Integer, Set<Integer>> expected, int shard) {
    return expected.computeIfAbsent(shard, unseen -> new TreeSet<>(Set.of(0)));
  }
}
