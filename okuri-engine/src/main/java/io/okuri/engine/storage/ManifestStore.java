package io.okuri.engine.storage;

import static java.util.concurrent.CompletableFuture.failedFuture;

import io.okuri.DamagedObjectException;
import io.okuri.UnsafeStoreException;
import io.okuri.UnsupportedFormatException;
import io.okuri.engine.format.ManifestCodec;
import io.okuri.engine.format.ShardKeys;
import io.okuri.engine.lane.SizeLimits;
import io.okuri.engine.manifest.CommitHistory;
import io.okuri.engine.manifest.CommitRecord;
import io.okuri.engine.manifest.Manifest;
import io.okuri.engine.manifest.ManifestState;
import io.okuri.engine.port.EventLoop;
import io.okuri.engine.port.Futures;
import io.okuri.engine.port.MonotonicTime;
import io.okuri.engine.port.Ports;
import io.okuri.engine.port.RetryingStore;
import io.okuri.engine.value.Bytes;
import io.okuri.spi.ReadResult;
import io.okuri.spi.StoreLimits;
import io.okuri.spi.StoredObject;
import io.okuri.spi.Version;
import io.okuri.spi.WriteResult;
import java.util.HashMap;
import java.util.LinkedHashSet;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.Set;
import java.util.concurrent.CompletableFuture;
import org.jspecify.annotations.Nullable;

/**
 * Reads and advances one shard's manifest.
 *
 * <p>It is kept in a ring of K slots. Commit n is written to slot n mod K: by create on the first
 * lap, and after that on condition that the slot still holds commit n - K. K is 1 unless the store
 * limits the rate of writes to a key. No slot is ever deleted, so a stalled writer always finds its
 * condition false.
 */
public final class ManifestStore {
  /** A ring is sized to allow this many commits a second, which is more than latency allows. */
  private static final int COMMITS_A_SECOND = 16;

  /** Following one commit at a time is cheapest when little has happened. Then it is bisection. */
  private static final int SINGLE_STEPS = 2;

  private static final String REWOUND =
      ": the store ignores conditions, or was restored or salvaged";

  /** A point in the order of this ring's requests. Time is too coarse to say what began first. */
  public record Mark(long order) {
    public boolean isAfter(Mark other) {
      return order > other.order;
    }
  }

  private record Seen(long sequence, Version version) {}

  private record Read(Mark began, CompletableFuture<Void> over) {}

  private final Ports ports;
  private final RetryingStore bucket;
  private final ShardKeys keys;
  private final Map<Integer, Seen> slots = new HashMap<>();
  private final Map<Integer, MonotonicTime> writtenAt = new HashMap<>();
  private final Set<Runnable> watchers = new LinkedHashSet<>();

  private @Nullable Manifest head;
  private @Nullable UnsafeStoreException unsafe;

  /** The last manifest that was read needs a later release, so a write could only be refused. */
  private boolean tooNew;

  private @Nullable Read reading;
  private long marks;
  private Mark confirmed = new Mark(0);
  private MonotonicTime confirmedAt;

  public ManifestStore(Ports ports, ShardKeys keys) {
    this.ports = ports;
    this.bucket = new RetryingStore(ports);
    this.keys = keys;
    this.confirmedAt = ports.loop().now();
  }

  public ShardKeys keys() {
    return keys;
  }

  /** The newest manifest that this node has seen. */
  public Optional<Manifest> head() {
    return Optional.ofNullable(head);
  }

  public ManifestState state() {
    return head == null ? ManifestState.INITIAL : head.state();
  }

  /** As in {@link CommitHistory}, for a shard that has a manifest. */
  public long lineage() {
    return head().orElseThrow().history().lineage();
  }

  /** Whether this node has seen the bucket go back in time, and has stopped writing. */
  public boolean isUnsafe() {
    return unsafe != null;
  }

  public Mark mark() {
    return new Mark(++marks);
  }

  /** The head is at least as new as the bucket's was at this mark. */
  public Mark confirmed() {
    return confirmed;
  }

  public MonotonicTime confirmedAt() {
    return confirmedAt;
  }

  /** Runs a task whenever the head has been confirmed, whether or not it changed. */
  public void watch(Runnable watcher) {
    watchers.add(watcher);
  }

  public void unwatch(Runnable watcher) {
    watchers.remove(watcher);
  }

  /** Brings the head up to date by a read that begins after this call. Callers share reads. */
  public CompletableFuture<Void> refresh() {
    return refreshAfter(mark());
  }

  /** The state that the bucket has now. */
  public CompletableFuture<ManifestState> current() {
    return refresh().thenApply(fresh -> state());
  }

  /** The history that {@code commit} would have, on top of the head. */
  public CommitHistory historyOf(CommitRecord commit, SizeLimits limits) {
    if (head != null) {
      long busy = head.history().writers().stream().filter(CommitRecord::busy).count();
      return head.history()
          .then(commit, (int) Math.min(limits.writers() + busy, limits.mostWriters()));
    }
    return new CommitHistory(
        ports.random().nextLong(), sizeFor(ports.store().limits()), List.of(commit), 0);
  }

  /** How many slots a new ring has on a store. */
  public static int sizeFor(StoreLimits limits) {
    long size = limits.writeInterval().toMillis() * COMMITS_A_SECOND / 1000;
    return (int) Math.max(1, Math.min(size, CommitHistory.MAX_RING_SIZE));
  }

  public static DamagedObjectException missing(ShardKeys keys, int slot) {
    return ruined(keys, slot, "it is missing, though the queue has other objects");
  }

  static DamagedObjectException ruined(ShardKeys keys, int slot, String problem) {
    return new DamagedObjectException(keys.manifest(slot), problem + ". " + waysBack(keys));
  }

  static Manifest decode(ShardKeys keys, int slot, StoredObject stored) {
    Manifest manifest;
    try {
      manifest = ManifestCodec.decode(keys.manifest(slot), Bytes.wrap(stored.body()));
    } catch (DamagedObjectException e) {
      throw ruined(keys, slot, e.problem());
    }
    if (manifest.sequence() % manifest.history().ringSize() != slot) {
      throw ruined(keys, slot, "it belongs in another slot");
    }
    return manifest;
  }

  private static String waysBack(ShardKeys keys) {
    return "Restore its latest version, salvage the messages with 'okuri repair %s --yes', or discard them with 'okuri delete %<s --yes'"
        .formatted(keys.queue());
  }

  public long nextSequence() {
    return head == null ? 0 : head.sequence() + 1;
  }

  /** Whether the condition for the next commit is known. If not, a refresh finds it. */
  public boolean canWrite() {
    return !tooNew
        && (head == null
            || nextSequence() < size()
            || versionOf(nextSequence() - size()).isPresent());
  }

  /** When this node may next write without breaking the store's limit by its own doing. */
  public MonotonicTime writableAt() {
    MonotonicTime last = writtenAt.get(slotOf(nextSequence()));
    return last == null ? ports.loop().now() : last.plus(ports.store().limits().writeInterval());
  }

  /** Makes one attempt to write the successor of the head. */
  public CompletableFuture<WriteResult> write(Manifest next, Bytes encoded) {
    if (unsafe != null) {
      return failedFuture(unsafe);
    }
    int size = next.history().ringSize();
    int slot = (int) (next.sequence() % size);
    Optional<Version> expected =
        next.sequence() < size
            ? Optional.empty()
            : Optional.of(versionOf(next.sequence() - size).orElseThrow());
    Mark began = mark();
    MonotonicTime beganAt = ports.loop().now();
    return bucket
        .write(keys.manifest(slot), expected, encoded.shared())
        .thenApply(
            result -> {
              if (result instanceof WriteResult.Applied applied) {
                writtenAt.put(slot, ports.loop().now());
                learn(slot, next, applied.version());
                confirm(began, beganAt);
              }
              return result;
            });
  }

  private CompletableFuture<Void> refreshAfter(Mark mark) {
    if (unsafe != null) {
      return failedFuture(unsafe);
    }
    if (confirmed.isAfter(mark)) {
      return Futures.done();
    }
    if (reading != null) {
      return reading.began().isAfter(mark)
          ? reading.over()
          : inTime(reading.over().handle((v, failure) -> mark).thenCompose(this::refreshAfter));
    }
    Read read = new Read(mark(), new CompletableFuture<>());
    MonotonicTime beganAt = ports.loop().now();
    reading = read;
    Futures.when(
        follow(SINGLE_STEPS),
        caughtUp -> {
          reading = null;
          tooNew = false;
          confirm(read.began(), beganAt);
          read.over().complete(null);
        },
        failure -> {
          reading = null;
          tooNew |= failure instanceof UnsupportedFormatException;
          read.over().completeExceptionally(failure);
        });
    return read.over();
  }

  /** One who waits out a read that hangs, and then its own, would otherwise wait twice as long. */
  private CompletableFuture<Void> inTime(CompletableFuture<Void> reads) {
    EventLoop.Timer timer =
        ports
            .loop()
            .at(
                ports.loop().now().plus(ports.timeout()).plus(ports.grace()),
                () -> reads.completeExceptionally(ports.noAnswer("GET " + keys.manifest(0))));
    Futures.whenDone(reads, timer::cancel);
    return reads;
  }

  /** Reads the slot after the head. If it holds nothing newer, the head is the newest. */
  private CompletableFuture<Void> follow(int steps) {
    long wanted = nextSequence();
    return probe(wanted)
        .thenCompose(
            found -> {
              if (found < wanted || size() == 1) {
                return Futures.done();
              }
              boolean near = found == wanted && wanted > 0 && steps > 1;
              return near ? follow(steps - 1) : bisect(found, found + size());
            });
  }

  /** Commit {@code exists} has been seen, and {@code absent} did not exist when the read began. */
  private CompletableFuture<Void> bisect(long exists, long absent) {
    if (absent - exists == 1) {
      return Futures.done();
    }
    long middle = (exists + absent) / 2;
    return probe(middle)
        .thenCompose(found -> found >= middle ? bisect(middle, absent) : bisect(exists, middle));
  }

  /** Reads the slot of a commit, and gives the sequence number in it: negative if it is empty. */
  private CompletableFuture<Long> probe(long sequence) {
    int slot = slotOf(sequence);
    // The least that the slot can hold, going by what was known before this request.
    long known = nextSequence() - 1;
    long floor = known - Math.floorMod(known - slot, size());
    Optional<Version> version = versionOf(floor);
    String key = keys.manifest(slot);
    return bucket
        .read(key, version)
        .thenApply(
            result -> {
              if (result instanceof ReadResult.Unchanged) {
                return floor;
              }
              long found = -1;
              if (result instanceof StoredObject stored) {
                Manifest manifest = decode(keys, slot, stored);
                found = manifest.sequence();
                learn(slot, manifest, stored.version());
              } else if (floor >= 0) {
                throw slots.containsKey(slot)
                    ? distrust(
                        key + " is missing: it was deleted, or the store was wiped",
                        ". " + waysBack(keys))
                    : missing(keys, slot);
              }
              if (found < floor) {
                throw distrust(key + " has gone back to before commit " + floor + REWOUND, "");
              }
              return found;
            });
  }

  private void learn(int slot, Manifest manifest, Version version) {
    if (head != null && !head.history().agreesWith(manifest.history())) {
      throw distrust(
          keys.manifest(slot) + " has another history than this node has seen" + REWOUND, "");
    }
    slots.merge(
        slot,
        new Seen(manifest.sequence(), version),
        (old, seen) -> old.sequence() > seen.sequence() ? old : seen);
    if (manifest.sequence() >= nextSequence()) {
      head = manifest;
    }
  }

  private void confirm(Mark began, MonotonicTime beganAt) {
    if (began.isAfter(confirmed)) {
      confirmed = began;
      confirmedAt = beganAt;
    }
    List.copyOf(watchers).forEach(Runnable::run);
  }

  private UnsafeStoreException distrust(String evidence, String advice) {
    unsafe =
        new UnsafeStoreException(
            evidence
                + ". This node has"
                + " stopped writing to the queue; restart it once the store is sound"
                + advice);
    return unsafe;
  }

  private Optional<Version> versionOf(long sequence) {
    return Optional.ofNullable(slots.get(slotOf(sequence)))
        .filter(seen -> seen.sequence() == sequence)
        .map(Seen::version);
  }

  private int slotOf(long sequence) {
    return Math.floorMod(sequence, size());
  }

  private int size() {
    return head == null ? 1 : head.history().ringSize();
  }
}
