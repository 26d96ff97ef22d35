package io.okuri.engine.storage;

import static java.util.concurrent.CompletableFuture.completedFuture;
import static java.util.concurrent.CompletableFuture.failedFuture;

import io.okuri.DamagedObjectException;
import io.okuri.StoreException;
import io.okuri.engine.format.DedupKeyCodec;
import io.okuri.engine.format.JobRecordCodec;
import io.okuri.engine.format.SegmentCodec;
import io.okuri.engine.format.ShardKeys;
import io.okuri.engine.hold.WorkerLease;
import io.okuri.engine.jobstate.JobRecord;
import io.okuri.engine.jobstate.JobRecordRun;
import io.okuri.engine.jobstate.JobResult;
import io.okuri.engine.lane.Extent;
import io.okuri.engine.lane.IndexEntry;
import io.okuri.engine.manifest.DedupEntry;
import io.okuri.engine.manifest.DedupRun;
import io.okuri.engine.manifest.DedupRunIndex;
import io.okuri.engine.port.Futures;
import io.okuri.engine.port.RetryingStore;
import io.okuri.engine.read.LoadedObjectReader;
import io.okuri.engine.value.Bytes;
import io.okuri.engine.value.IndexedRun;
import io.okuri.engine.value.ObjectId;
import io.okuri.engine.value.Positions;
import java.time.Instant;
import java.util.ArrayList;
import java.util.EnumSet;
import java.util.HashMap;
import java.util.LinkedHashMap;
import java.util.LinkedHashSet;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.OptionalInt;
import java.util.Set;
import java.util.concurrent.CompletableFuture;
import java.util.function.Function;

/**
 * The reader for one run of a pure function, and for its reruns. It keeps all that it has handed
 * out, so each rerun gets further however small the cache is.
 */
final class PinnedObjects implements LoadedObjectReader {
  private static final int PARALLEL_LOADS = 16;

  /** Until a segment is committed, each attempt may find other repeats in it to omit. */
  private record GroupsOf(ObjectId segment, Positions omitted) {}

  private record Groups(List<Long> all) {}

  private final RetryingStore bucket;
  private final Function<FetchedRange.Range, CompletableFuture<Optional<byte[]>>> download;
  private final ShardKeys keys;
  private final ObjectCache cache;
  private final DamageTracker damageTracker;
  private final Map<ObjectPart<?>, Object> loadedParts = new HashMap<>();
  private final Map<ObjectPart<?>, DamagedObjectException> failed = new HashMap<>();
  private final Set<ObjectPart<?>> wanted = new LinkedHashSet<>();
  private final Map<ObjectId, WorkerLease> leases = new HashMap<>();
  private final Set<ObjectId> wantedLeases = new LinkedHashSet<>();

  PinnedObjects(
      RetryingStore bucket,
      Function<FetchedRange.Range, CompletableFuture<Optional<byte[]>>> download,
      ShardKeys keys,
      ObjectCache cache,
      DamageTracker damageTracker) {
    this.download = download;
    this.bucket = bucket;
    this.keys = keys;
    this.cache = cache;
    this.damageTracker = damageTracker;
  }

  @Override
  public List<Extent> page(Extent page) {
    return get(new ObjectPart.Page((Extent.Page) page.content()));
  }

  @Override
  public List<IndexEntry> index(Extent extent) {
    return extent
        .content()
        .match(
            inline -> SegmentCodec.decodeIndex(keyOf(extent), extent, inline.segment()),
            segment -> get(new ObjectPart.Index(extent, segment)),
            page -> {
              throw notASegment();
            });
  }

  @Override
  public List<Long> groups(Extent extent) {
    Optional<GroupsOf> key = extent.object().map(id -> new GroupsOf(id, extent.omitted()));
    if (key.isPresent() && cache.values().get(key.get()) instanceof Groups known) {
      return known.all();
    }
    List<Long> all =
        index(extent).stream().map(entry -> entry.metadata().group()).distinct().toList();
    key.ifPresent(k -> cache.values().put(k, new Groups(all), 128 + 32L * all.size()));
    return all;
  }

  @Override
  public Records records(Extent extent, IndexEntry first, IndexEntry last) {
    int start = first.offset();
    int length = last.end() - start;
    Bytes span =
        extent
            .content()
            .match(
                inline -> inline.segment().slice(start, length),
                segment ->
                    get(new ObjectPart.Records(segment.object(), start, length, shareEnd(extent))),
                page -> {
                  throw notASegment();
                });
    String key = keyOf(extent);
    return entry ->
        SegmentCodec.encoded(key, entry, span.slice(entry.offset() - start, entry.length()));
  }

  private OptionalInt shareEnd(Extent extent) {
    if (!extent.isShared()) {
      return OptionalInt.empty();
    }
    List<IndexEntry> share = index(extent);
    return OptionalInt.of(share.get(share.size() - 1).end());
  }

  @Override
  public DedupRunIndex keyIndex(DedupRun run) {
    return get(new ObjectPart.RunIndex<>(DedupKeyCodec.RUNS, run, 256L + run.indexSize()));
  }

  @Override
  public List<DedupEntry> keyBlock(DedupRun run, IndexedRun.Block block) {
    return get(
        new ObjectPart.RunBlock<>(DedupKeyCodec.RUNS, run.object(), block, 4L * block.length()));
  }

  @Override
  public List<DedupEntry> keys(DedupRun run) {
    return get(new ObjectPart.WholeRun<>(DedupKeyCodec.RUNS, run));
  }

  @Override
  public List<JobRecordRun.IndexedBlock> recordIndex(JobRecordRun run) {
    return get(new ObjectPart.RunIndex<>(JobRecordCodec.RUNS, run, 256 + 8L * run.indexSize()));
  }

  @Override
  public List<JobRecord> recordBlock(JobRecordRun run, IndexedRun.Block block) {
    return get(
        new ObjectPart.RunBlock<>(
            JobRecordCodec.RUNS, run.object(), block, 256 + 8L * block.length()));
  }

  @Override
  public List<JobRecord> jobRecords(JobRecordRun run) {
    return get(new ObjectPart.WholeRun<>(JobRecordCodec.RUNS, run));
  }

  @Override
  public Bytes result(JobResult.Uploaded result) {
    return get(new ObjectPart.Result(result));
  }

  @Override
  public WorkerLease lease(ObjectId lease) {
    WorkerLease read = leases.get(lease);
    if (read == null) {
      wantedLeases.add(lease);
      throw new NotLoaded();
    }
    return read;
  }

  @Override
  public boolean renews(ObjectId lease, long token, Instant now, int shardFormat) {
    return (cache.values().get(lease) instanceof WorkerLease known
            && known.keeps(token, now, shardFormat))
        || lease(lease).keeps(token, now, shardFormat);
  }

  @Override
  public String keyOf(Extent extent) {
    return extent.object().map(keys::of).orElseGet(() -> keys.manifest(0));
  }

  /** Loads some of what the last run wanted, and says whether all of that was sound. */
  CompletableFuture<Boolean> loadWanted() {
    Map<ObjectPart<?>, FetchedRange.Range> parts = new LinkedHashMap<>();
    List<FetchedRange.Range> ranges = new ArrayList<>();
    for (ObjectPart<?> part : wanted) {
      if (ranges.size() < PARALLEL_LOADS
          && ranges.stream().noneMatch(range -> range.covers(part))) {
        ranges.add(FetchedRange.Range.around(part, wanted));
      }
      ranges.stream()
          .filter(range -> range.covers(part))
          .findFirst()
          .ifPresent(range -> parts.put(part, range));
    }
    List<ObjectId> unread = wantedLeases.stream().limit(PARALLEL_LOADS).toList();
    wanted.clear();
    wantedLeases.clear();
    return Futures.each(parts.entrySet(), part -> load(part.getKey(), part.getValue()))
        .thenCombine(
            Futures.each(unread, this::loadLease), (sound, read) -> !sound.contains(false));
  }

  private CompletableFuture<Void> loadLease(ObjectId object) {
    return LeaseFile.read(bucket, keys.of(object))
        .thenAccept(
            lease -> {
              leases.put(object, lease);
              cache
                  .values()
                  .put(
                      object,
                      lease,
                      256 + 16L * lease.tokens().rangeCount() + 512L * lease.progress().size());
            });
  }

  private CompletableFuture<Boolean> load(ObjectPart<?> part, FetchedRange.Range range) {
    return Futures.recover(loadOrFail(part, range), failure -> passOverIfRefused(part, failure));
  }

  /**
   * One forbidden or archived object must not stop a queue. If the manifest is refused too, as with
   * bad credentials, the read of it that follows fails the call.
   */
  private CompletableFuture<Boolean> passOverIfRefused(
      ObjectPart<?> part, RuntimeException failure) {
    if (!(failure instanceof StoreException)
        || Futures.isRetryable(failure)
        || !EnumSet.of(ObjectId.Kind.SEGMENT, ObjectId.Kind.PAGE).contains(part.object().kind())) {
      return failedFuture(failure);
    }
    DamagedObjectException refusal =
        new DamagedObjectException(
            keys.of(part.object()), "the store refuses to read it (" + failure.getMessage() + ")");
    refusal.initCause(failure);
    failed.put(part, refusal);
    return completedFuture(false);
  }

  private CompletableFuture<Boolean> loadOrFail(ObjectPart<?> part, FetchedRange.Range range) {
    String key = keys.of(part.object());
    return fetch(part, range)
        .thenApply(
            found -> {
              try {
                FetchedRange chunk =
                    found.orElseThrow(() -> new DamagedObjectException(key, "it is missing"));
                loadedParts.put(part, decode(part, chunk));
                if (chunk.bytes().length() > part.length() || part.isShared()) {
                  cache.keep(chunk, part.isShared());
                }
                return true;
              } catch (DamagedObjectException damage) {
                failed.put(part, damage);
                return false;
              }
            });
  }

  /**
   * Claims that share a commit read neighbouring records at the same moment, so they share reads.
   */
  private CompletableFuture<Optional<FetchedRange>> fetch(
      ObjectPart<?> part, FetchedRange.Range range) {
    for (Map.Entry<FetchedRange.Range, CompletableFuture<Optional<FetchedRange>>> read :
        cache.reads().entrySet()) {
      if (read.getKey().covers(part)) {
        return read.getValue();
      }
    }

    CompletableFuture<Optional<FetchedRange>> read =
        download
            .apply(range)
            .whenComplete((found, failure) -> cache.reads().remove(range))
            .thenApply(found -> found.map(bytes -> new FetchedRange(range, Bytes.wrap(bytes))));
    cache.reads().put(range, read);
    return read;
  }

  @SuppressWarnings("unchecked") // Each value was decoded by a part equal to its key.
  private <T> T get(ObjectPart<T> part) {
    DamagedObjectException damage = failed.get(part);
    if (damage != null) {
      // It is wanted again under a manifest read since, so it was not merely collected.
      damageTracker.add(damage);
    }
    if (!damageTracker.isEmpty()) {
      damageTracker.requireSound(keys.of(part.object()));
    }
    Object value = loadedParts.containsKey(part) ? loadedParts.get(part) : cache.values().get(part);
    Optional<FetchedRange> read = value == null ? cache.rangeWith(part) : Optional.empty();
    if (read.isPresent()) {
      try {
        value = decode(part, read.get());
      } catch (DamagedObjectException perhapsOnlyThisCopy) {
        cache.forgetBytes(part.object());
      }
    }
    if (value == null) {
      wanted.add(part);
      throw new NotLoaded();
    }
    loadedParts.put(part, value);
    return (T) value;
  }

  private Object decode(ObjectPart<?> part, FetchedRange chunk) {
    Object value = part.decode(keys.of(part.object()), chunk.of(part));
    if (part.weight() > 0) {
      cache.values().put(part, value, part.weight());
    }
    return value;
  }

  private static RuntimeException notASegment() {
    return new IllegalArgumentException("a page holds extents, not records");
  }
}
