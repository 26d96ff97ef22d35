package io.okuri.engine.storage;

import static java.util.concurrent.CompletableFuture.failedFuture;

import io.okuri.engine.format.ShardKeys;
import io.okuri.engine.port.Futures;
import io.okuri.engine.port.RetryingStore;
import java.util.concurrent.CompletableFuture;
import java.util.function.Predicate;

/**
 * Tells a manifest that was never written from one that has been lost. Taking a lost one for absent
 * would create an empty queue over the old one's segments, and a sweep would then delete them.
 *
 * <p>Manifests are never deleted, and nothing else of a shard is written before its first. So a
 * slot that is absent after anything that follows it has been listed is lost.
 */
public final class LostManifestCheck {
  private LostManifestCheck() {}

  /** Fails if the slot after a ring's head, which has just been read, is lost. */
  public static CompletableFuture<Void> of(RetryingStore bucket, ManifestStore ring) {
    long next = ring.nextSequence();
    // From the last slot of the first lap on, reading the ring shows any slot that is missing.
    if (ring.head().filter(head -> next >= head.history().ringSize() - 1).isPresent()) {
      return Futures.done();
    }
    return hasFollowers(bucket, ring.keys(), (int) next)
        .thenCompose(
            followed ->
                !followed
                    ? Futures.done()
                    : ring.refresh()
                        .thenCompose(
                            fresh ->
                                ring.nextSequence() == next
                                    ? failedFuture(ManifestStore.missing(ring.keys(), (int) next))
                                    : of(bucket, ring)));
  }

  private static CompletableFuture<Boolean> hasFollowers(
      RetryingStore bucket, ShardKeys keys, int slot) {
    // The root's first commit comes before everything of the other shards, too.
    boolean firstOfAll = keys.shard() == 0 && slot == 0;
    Predicate<String> ofQueue =
        key -> firstOfAll && ShardKeys.ownerOf(keys.queue(), key).isPresent();
    CompletableFuture<Boolean> laterSlots =
        bucket.hasAny(
            ShardKeys.manifestsOf(keys.queue()),
            ofQueue.or(key -> keys.slotOf(key).orElse(-1) > slot));
    return slot > 0
        ? laterSlots
        : laterSlots.thenCombine(
            bucket.hasAny(
                firstOfAll ? ShardKeys.objectsOf(keys.queue()) : keys.objects(),
                ofQueue.or(key -> keys.parse(key).isPresent())),
            Boolean::logicalOr);
  }
}
