package io.okuri.engine.storage;

import static java.util.concurrent.CompletableFuture.completedFuture;
import static java.util.concurrent.CompletableFuture.failedFuture;

import io.okuri.DamagedObjectException;
import io.okuri.engine.format.ShardKeys;
import io.okuri.engine.manifest.ManifestState;
import io.okuri.engine.port.Futures;
import io.okuri.engine.port.MonotonicTime;
import io.okuri.engine.port.Ports;
import io.okuri.engine.port.RetryingStore;
import io.okuri.engine.read.LoadedObjectReader;
import io.okuri.engine.read.UnreadableMessages;
import io.okuri.engine.value.Bytes;
import io.okuri.engine.value.ObjectId;
import io.okuri.engine.value.Positions;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.concurrent.CompletableFuture;
import java.util.function.BiFunction;
import java.util.function.Consumer;

/** Uploads a shard's immutable objects, and loads them for the pure functions that ask. */
public final class ShardObjects {
  private static final long SCRATCH_CACHE_BYTES = 16 << 20;

  private final Ports ports;
  private final RetryingStore bucket;
  private final ShardKeys keys;
  private final ManifestStore manifests;
  private final ObjectCache cache;
  private final DamageTracker damageTracker;
  private final TransferLimiter uploads;
  private final TransferLimiter downloads;

  public ShardObjects(
      Ports ports,
      ShardKeys keys,
      ManifestStore manifests,
      ObjectCache cache,
      TransferLimiter uploads,
      TransferLimiter downloads,
      Consumer<DamagedObjectException> onDamage) {
    this.ports = ports;
    this.bucket = new RetryingStore(ports);
    this.keys = keys;
    this.manifests = manifests;
    this.cache = cache;
    this.uploads = uploads;
    this.downloads = downloads;
    this.damageTracker = new DamageTracker(ports.loop(), onDamage);
  }

  /**
   * Runs a function of the newest known state, again and again, until it has the objects that it
   * needs. If one has gone, the manifest is read anew first: the object may just have been
   * collected, and then the function will not ask for it again.
   */
  public <R> CompletableFuture<R> query(BiFunction<ManifestState, LoadedObjectReader, R> query) {
    return run(query, new PinnedObjects(bucket, this::download, keys, cache, damageTracker));
  }

  /** As {@link #query}, but it believes no cache, and leaves damage for the caller to report. */
  public <R> CompletableFuture<R> queryUncached(
      BiFunction<ManifestState, LoadedObjectReader, R> query) {
    DamageTracker unreported = new DamageTracker(ports.loop(), damage -> {});
    return run(
            query,
            new PinnedObjects(
                bucket, this::download, keys, new ObjectCache(SCRATCH_CACHE_BYTES), unreported))
        .whenComplete((result, failure) -> unreported.forgetAll());
  }

  /** Stores an object under a new name, in the newest known epoch. */
  public CompletableFuture<ObjectId> upload(
      ObjectId.Kind kind, Bytes bytes, MonotonicTime deadline) {
    return uploads.run(
        bytes.length(),
        deadline,
        until -> {
          ObjectId object = new ObjectId(kind, manifests.state().epoch(), ports.newId());
          return bucket
              .until(until)
              .upload(keys.of(object), bytes.shared(), until)
              .thenApply(stored -> object);
        },
        object -> bytes.length());
  }

  public LeaseFile lease(ObjectId lease) {
    return new LeaseFile(bucket, keys.of(lease));
  }

  public CompletableFuture<Void> delete(List<ObjectId> objects) {
    objects.forEach(cache::forgetBytes);
    return bucket.delete(objects.stream().map(keys::of).toList());
  }

  /** Reports damage, and has claims pass over it for a while. */
  public void avoid(UnreadableMessages loss) {
    loss.extent().object().ifPresent(cache::forgetBytes);
    damageTracker.add(loss);
  }

  /** By lane, the positions that claims should pass over. */
  public Map<Long, Positions> unreadable() {
    return damageTracker.positions();
  }

  private CompletableFuture<Optional<byte[]>> download(FetchedRange.Range range) {
    return downloads.run(
        range.length(),
        ports.loop().now().plus(ports.timeout()),
        until ->
            bucket.until(until).readRange(keys.of(range.object()), range.offset(), range.length()),
        read -> read.map(bytes -> bytes.length).orElse(0));
  }

  private <R> CompletableFuture<R> run(
      BiFunction<ManifestState, LoadedObjectReader, R> query, PinnedObjects pinned) {
    try {
      return completedFuture(query.apply(manifests.state(), pinned));
    } catch (LoadedObjectReader.NotLoaded e) {
      CompletableFuture<R> result = new CompletableFuture<>();
      Futures.when(
          pinned.loadWanted().thenCompose(sound -> sound ? Futures.done() : manifests.refresh()),
          loaded -> Futures.relay(run(query, pinned), result),
          result::completeExceptionally);
      return result;
    } catch (RuntimeException | Error e) {
      return failedFuture(e);
    }
  }
}
