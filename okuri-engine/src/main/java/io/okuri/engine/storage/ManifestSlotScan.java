package io.okuri.engine.storage;

import io.okuri.DamagedObjectException;
import io.okuri.engine.format.SegmentCodec;
import io.okuri.engine.format.ShardKeys;
import io.okuri.engine.manifest.CommitHistory;
import io.okuri.engine.manifest.Manifest;
import io.okuri.engine.port.Futures;
import io.okuri.engine.port.RetryingStore;
import io.okuri.engine.value.Bytes;
import io.okuri.spi.StoredObject;
import java.util.ArrayList;
import java.util.Collection;
import java.util.Comparator;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.Set;
import java.util.TreeMap;
import java.util.TreeSet;
import java.util.concurrent.CompletableFuture;
import java.util.function.BinaryOperator;
import java.util.stream.Collectors;
import java.util.stream.IntStream;

/**
 * Every slot of one shard's ring, read one by one, for when the ring cannot be taken on trust.
 *
 * @param stored by slot, what is there, readable or not
 * @param readable by slot, the manifests among them
 * @param damage empty if the ring is sound, or was never made
 */
public record ManifestSlotScan(
    ShardKeys keys,
    Map<Integer, StoredObject> stored,
    Map<Integer, Manifest> readable,
    List<DamagedObjectException> damage) {

  /**
   * A slot is missing only if it is absent after it was known to exist, so commits that go on
   * meanwhile never look like damage.
   *
   * @param expected slots that are known to have existed
   */
  public static CompletableFuture<ManifestSlotScan> of(
      RetryingStore bucket, ShardKeys keys, Set<Integer> expected) {
    ManifestSlotScan survey =
        new ManifestSlotScan(keys, new TreeMap<>(), new TreeMap<>(), new ArrayList<>());
    return Futures.each(new TreeSet<>(expected), slot -> survey.read(bucket, slot))
        .thenCompose(
            first -> {
              Set<Integer> implied = new TreeSet<>();
              survey
                  .readable
                  .values()
                  .forEach(manifest -> implied.addAll(slotsUsedBy(manifest.history())));
              implied.removeAll(expected);
              return Futures.each(implied, slot -> survey.read(bucket, slot));
            })
        .thenApply(
            all -> {
              if (survey.newestOfEachLineage().size() > 1) {
                survey.damage.add(
                    ManifestStore.ruined(keys, 0, "its ring has slots of different histories"));
              }
              return survey;
            });
  }

  public static Set<Integer> slotsUsedBy(CommitHistory history) {
    return IntStream.range(0, (int) Math.min(history.ringSize(), history.sequence() + 1))
        .boxed()
        .collect(Collectors.toSet());
  }

  /** The shard's newest manifest, unless a newer one may be among the damaged slots. */
  public Optional<Manifest> head() {
    return newestOfEachLineage().stream()
        .filter(newest -> newestOfEachLineage().size() == 1)
        .filter(
            newest -> {
              String next =
                  keys.manifest((int) ((newest.sequence() + 1) % newest.history().ringSize()));
              return damage.stream().noneMatch(damaged -> damaged.key().equals(next));
            })
        .findAny();
  }

  /** There are several lineages only after a salvage that was broken off, or a bad restore. */
  public Collection<Manifest> newestOfEachLineage() {
    Map<Long, Manifest> newest = new TreeMap<>();
    readable
        .values()
        .forEach(
            manifest ->
                newest.merge(
                    manifest.history().lineage(),
                    manifest,
                    BinaryOperator.maxBy(Comparator.comparingLong(Manifest::sequence))));
    return newest.values();
  }

  /**
   * The small batches in its slots, but for those of superseded manifests, which are sealed or
   * acked.
   */
  public List<Bytes> inlineSegments() {
    List<Bytes> segments = new ArrayList<>();
    stored.forEach(
        (slot, object) -> {
          if (!readable.containsKey(slot) || newestOfEachLineage().contains(readable.get(slot))) {
            segments.addAll(SegmentCodec.findIn(keys.manifest(slot), Bytes.wrap(object.body())));
          }
        });
    return segments;
  }

  private CompletableFuture<Void> read(RetryingStore bucket, int slot) {
    return bucket
        .read(keys.manifest(slot), Optional.empty())
        .thenAccept(
            result -> {
              if (result instanceof StoredObject object) {
                stored.put(slot, object);
                try {
                  readable.put(slot, ManifestStore.decode(keys, slot, object));
                } catch (DamagedObjectException e) {
                  damage.add(e);
                }
              } else {
                damage.add(ManifestStore.missing(keys, slot));
              }
            });
  }
}
