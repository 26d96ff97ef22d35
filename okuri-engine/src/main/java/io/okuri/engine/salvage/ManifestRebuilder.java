package io.okuri.engine.salvage;

import static java.util.concurrent.CompletableFuture.completedFuture;

import io.okuri.UnknownOutcomeException;
import io.okuri.engine.context.NodeContext;
import io.okuri.engine.format.ManifestCodec;
import io.okuri.engine.format.SegmentCodec;
import io.okuri.engine.format.ShardKeys;
import io.okuri.engine.manifest.CommitHistory;
import io.okuri.engine.manifest.CommitRecord;
import io.okuri.engine.manifest.DedupTable;
import io.okuri.engine.manifest.Manifest;
import io.okuri.engine.manifest.ManifestInvariants;
import io.okuri.engine.manifest.ManifestSections;
import io.okuri.engine.manifest.ManifestState;
import io.okuri.engine.manifest.QuarantineEntry;
import io.okuri.engine.manifest.QueueDefinition;
import io.okuri.engine.port.Futures;
import io.okuri.engine.port.RetryingStore;
import io.okuri.engine.storage.ManifestSlotScan;
import io.okuri.engine.storage.ManifestStore;
import io.okuri.engine.value.Bytes;
import io.okuri.engine.value.ObjectId;
import io.okuri.spi.StoredObject;
import io.okuri.spi.Version;
import io.okuri.spi.WriteResult;
import java.time.Duration;
import java.util.ArrayDeque;
import java.util.Deque;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.concurrent.CompletableFuture;
import java.util.stream.Stream;

/**
 * Replaces a broken ring with one of a new lineage, so that no receipt or node of the old one can
 * act on it. Each slot is written on condition that it is as it was surveyed, so no commit that
 * came since is overwritten.
 */
final class ManifestRebuilder {
  private static final int PARALLEL_UPLOADS = 16;

  /**
   * So far ahead that, if someone restores the old manifest after all, no sweep takes the copies.
   */
  private static final long EPOCH_LEAP = 1 << 20;

  private final NodeContext node;
  private final RetryingStore bucket;
  private final ManifestSlotScan ring;
  private final ShardKeys keys;
  private final Deque<ObjectId> pages = new ArrayDeque<>();

  /** No object of the old ring is of a later epoch. */
  private long epoch;

  ManifestRebuilder(NodeContext node, ManifestSlotScan ring) {
    this.node = node;
    this.bucket = new RetryingStore(node.ports());
    this.ring = ring;
    this.keys = ring.keys();
    this.epoch =
        ring.readable().values().stream().mapToLong(m -> m.state().epoch()).max().orElse(0);
  }

  /** Rewrites the ring with the state of its newest manifest, which gives nothing up. */
  CompletableFuture<Void> carryOver(Manifest head) {
    return write(head.state());
  }

  /**
   * Rewrites the ring as empty. With {@code keep}, the old one's messages are marked for salvage.
   */
  CompletableFuture<Void> run(QueueDefinition definition, boolean keep) {
    return bucket
        .list(keys.objects(), this::noteObjects)
        .thenCompose(listed -> keep ? uploadInlineSegments() : Futures.done())
        .thenCompose(
            saved ->
                write(
                    new ManifestState(
                        definition,
                        epoch + EPOCH_LEAP,
                        1,
                        ManifestState.INITIAL.lanes(),
                        Map.of(),
                        DedupTable.NONE,
                        keep ? List.of(QuarantineEntry.lostManifest(epoch)) : List.of(),
                        ManifestSections.NONE)));
  }

  private CompletableFuture<Void> noteObjects(List<String> listed) {
    for (ObjectId object : listed.stream().flatMap(key -> keys.parse(key).stream()).toList()) {
      epoch = Math.max(epoch, object.epoch());
      if (object.kind() == ObjectId.Kind.PAGE) {
        pages.add(object);
      }
    }
    return Futures.done();
  }

  /** Small batches ride inside pages, and inside the slots that are about to be overwritten. */
  private CompletableFuture<Void> uploadInlineSegments() {
    Deque<Bytes> segments = new ArrayDeque<>(ring.inlineSegments());
    return Futures.repeat(
        node.loop(),
        () -> {
          if (segments.isEmpty()) {
            return pages.isEmpty()
                ? completedFuture(false)
                : readPage(pages.remove(), segments).thenApply(read -> true);
          }
          int count = Math.min(PARALLEL_UPLOADS, segments.size());
          return Futures.each(Stream.generate(segments::remove).limit(count).toList(), this::upload)
              .thenApply(uploaded -> true);
        });
  }

  private CompletableFuture<Void> readPage(ObjectId page, Deque<Bytes> segments) {
    return bucket
        .read(keys.of(page), Optional.empty())
        .thenAccept(
            result -> {
              if (result instanceof StoredObject stored) {
                segments.addAll(SegmentCodec.findIn(keys.of(page), Bytes.wrap(stored.body())));
              }
            });
  }

  private CompletableFuture<Void> upload(Bytes segment) {
    ObjectId object = new ObjectId(ObjectId.Kind.SEGMENT, epoch, node.ports().newId());
    return bucket.upload(keys.of(object), segment.shared(), node.deadline(Duration.ZERO));
  }

  /**
   * Writes commits 1 to K, so that every slot is replaced, and the one that readers start at is
   * last.
   */
  private CompletableFuture<Void> write(ManifestState state) {
    ManifestInvariants.check(state);
    int size =
        ring.readable().values().stream()
            .mapToInt(manifest -> manifest.history().ringSize())
            .max()
            .orElseGet(() -> ManifestStore.sizeFor(node.ports().store().limits()));
    int slots = ring.stored().keySet().stream().mapToInt(slot -> slot + 1).reduce(size, Math::max);
    long lineage = node.ports().random().nextLong();
    long writer = node.ports().random().nextLong();
    CompletableFuture<Void> written = Futures.done();
    for (int sequence = 1; sequence <= slots; sequence++) {
      CommitRecord commit =
          new CommitRecord(writer, sequence, sequence, false, node.options().name().orElse(""));
      Bytes manifest =
          ManifestCodec.encode(
              new Manifest(new CommitHistory(lineage, slots, List.of(commit), 0), state));
      int slot = sequence % slots;
      written = written.thenCompose(last -> replace(slot, manifest));
    }
    return written;
  }

  private CompletableFuture<Void> replace(int slot, Bytes manifest) {
    String key = keys.manifest(slot);
    Optional<Version> surveyed =
        Optional.ofNullable(ring.stored().get(slot)).map(StoredObject::version);
    return bucket
        .write(key, surveyed, manifest.shared())
        .thenAccept(
            result -> {
              if (!(result instanceof WriteResult.Applied)) {
                throw new UnknownOutcomeException(
                    key
                        + " may not have been rewritten: the store failed, or another node is using the queue",
                    result instanceof WriteResult.Unknown unknown ? unknown.cause() : null);
              }
            });
  }
}
