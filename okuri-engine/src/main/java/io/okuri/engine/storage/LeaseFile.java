package io.okuri.engine.storage;

import io.okuri.DamagedObjectException;
import io.okuri.engine.format.LeaseCodec;
import io.okuri.engine.hold.WorkerLease;
import io.okuri.engine.port.Futures;
import io.okuri.engine.port.RetryingStore;
import io.okuri.engine.value.Bytes;
import io.okuri.spi.StoredObject;
import io.okuri.spi.Version;
import io.okuri.spi.WriteResult;
import java.util.Optional;
import java.util.concurrent.CompletableFuture;

/** One lease in the bucket. Only its worker writes it, and only by compare-and-swap. */
public final class LeaseFile {
  private final RetryingStore bucket;
  private final String key;
  private Optional<Version> version = Optional.empty();
  private boolean unsure;

  LeaseFile(RetryingStore bucket, String key) {
    this.bucket = bucket;
    this.key = key;
  }

  /** Reads any worker's lease. One that is absent or damaged keeps nothing. */
  static CompletableFuture<WorkerLease> read(RetryingStore bucket, String key) {
    return bucket
        .read(key, Optional.empty())
        .thenApply(
            result -> {
              try {
                return result instanceof StoredObject stored
                    ? LeaseCodec.decode(key, Bytes.wrap(stored.body()))
                    : WorkerLease.NONE;
              } catch (DamagedObjectException e) {
                return WorkerLease.NONE;
              }
            });
  }

  /** Makes one attempt, and says whether it is known to have landed. */
  public CompletableFuture<Boolean> write(WorkerLease lease) {
    return (unsure ? findVersion() : Futures.done())
        .thenCompose(known -> bucket.write(key, version, LeaseCodec.encode(lease).shared()))
        .thenApply(
            result -> {
              unsure = !(result instanceof WriteResult.Applied);
              if (result instanceof WriteResult.Applied applied) {
                version = Optional.of(applied.version());
              }
              return !unsure;
            });
  }

  private CompletableFuture<Void> findVersion() {
    return bucket
        .read(key, Optional.empty())
        .thenAccept(
            result ->
                version =
                    result instanceof StoredObject stored
                        ? Optional.of(stored.version())
                        : Optional.empty());
  }
}
