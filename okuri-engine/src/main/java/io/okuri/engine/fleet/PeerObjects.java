package io.okuri.engine.fleet;

import static java.util.concurrent.CompletableFuture.completedFuture;

import io.okuri.DamagedObjectException;
import io.okuri.engine.format.CoordinatorCodec;
import io.okuri.engine.manifest.CoordinatorRecord;
import io.okuri.engine.port.Futures;
import io.okuri.engine.port.Ports;
import io.okuri.engine.port.RetryingStore;
import io.okuri.engine.value.Bytes;
import io.okuri.spi.StoredObject;
import io.okuri.spi.Version;
import io.okuri.spi.WriteResult;
import java.time.Duration;
import java.util.List;
import java.util.Optional;
import java.util.UUID;
import java.util.concurrent.CompletableFuture;

/**
 * The objects under {@code peers/}: the coordinator's record, and nodes' proofs of write access.
 */
public final class PeerObjects {
  private static final String PROOFS = "peers/proofs/";

  /**
   * The record as it was read.
   *
   * @param record nothing if it is absent or damaged
   */
  public record Read(Optional<CoordinatorRecord> record, Optional<Version> version) {
    public Optional<CoordinatorRecord> inOffice() {
      return record.filter(coordinator -> !coordinator.resigned());
    }
  }

  private final Ports ports;
  private final RetryingStore bucket;

  public PeerObjects(Ports ports) {
    this.ports = ports;
    this.bucket = new RetryingStore(ports);
  }

  public CompletableFuture<Read> read() {
    return bucket
        .read(CoordinatorRecord.KEY, Optional.empty())
        .thenApply(
            result ->
                result instanceof StoredObject stored
                    ? new Read(decode(stored), Optional.of(stored.version()))
                    : new Read(Optional.empty(), Optional.empty()));
  }

  /** Tries once to replace what was read, and gives the record as it then is. */
  CompletableFuture<Read> replace(Read old, CoordinatorRecord record) {
    return bucket
        .write(CoordinatorRecord.KEY, old.version(), CoordinatorCodec.encode(record).shared())
        .thenCompose(
            result ->
                result instanceof WriteResult.Applied applied
                    ? completedFuture(new Read(Optional.of(record), Optional.of(applied.version())))
                    : read());
  }

  CompletableFuture<Void> prove(CoordinatorRecord to, UUID proof) {
    return bucket.upload(
        keyOf(to, proof), new byte[] {1}, ports.loop().now().plus(Duration.ofSeconds(5)));
  }

  CompletableFuture<Boolean> isProved(CoordinatorRecord to, UUID proof) {
    return bucket.readRange(keyOf(to, proof), 0, 1).thenApply(Optional::isPresent);
  }

  /** A failure leaves it for the next coordinator's sweep. */
  void discard(CoordinatorRecord to, UUID proof) {
    Futures.whenDone(bucket.delete(List.of(keyOf(to, proof))), () -> {});
  }

  /** Deletes the proofs that were made for other coordinators. */
  void sweep(CoordinatorRecord current) {
    Futures.whenDone(
        bucket.list(
            PROOFS,
            keys ->
                bucket.delete(keys.stream().filter(key -> termOf(key) < current.term()).toList())),
        () -> {});
  }

  private static String keyOf(CoordinatorRecord to, UUID proof) {
    return PROOFS + to.term() + "_" + proof;
  }

  /** The highest there is for a key that no node would have written. */
  private static long termOf(String key) {
    return key.matches(PROOFS + "[0-9]{1,18}_[0-9a-f-]{36}")
        ? Long.parseLong(key.substring(PROOFS.length(), key.indexOf('_')))
        : Long.MAX_VALUE;
  }

  /** It holds nothing that matters, so one that is damaged is simply replaced. */
  private static Optional<CoordinatorRecord> decode(StoredObject stored) {
    try {
      return Optional.of(CoordinatorCodec.decode(Bytes.wrap(stored.body())));
    } catch (DamagedObjectException damaged) {
      return Optional.empty();
    }
  }
}
