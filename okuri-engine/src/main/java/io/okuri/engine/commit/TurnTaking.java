package io.okuri.engine.commit;

import io.okuri.engine.context.NodeContext;
import io.okuri.engine.model.CommitRecord;
import io.okuri.engine.port.EventLoop;
import io.okuri.engine.port.Futures;
import io.okuri.engine.port.MonotonicTime;
import io.okuri.engine.storage.ManifestStore;
import java.time.Duration;
import java.util.Collections;
import java.util.HashSet;
import java.util.List;
import java.util.Optional;
import java.util.Set;
import java.util.concurrent.CompletableFuture;

/**
 * Decides when this node should try to commit, so that busy nodes take turns and do not race.
 *
 * <p>Retrying at once wastes most PUTs, and backing off lets the last winner win for ever. So a
 * writer that is sure to be back marks its commit busy. Busy writers go in order of longest wait,
 * watch with conditional GETs, and skip one that does not show up. A writer that is not busy never
 * waits. All this is a hint: safety never depends on it.
 */
final class TurnTaking {
  /** For this long after another node has committed, a GET is a better first guess than a PUT. */
  private static final Duration SHARING_MEMORY = Duration.ofSeconds(30);

  /** A manifest that was read this recently is not worth reading again before a write. */
  private static final Duration JUST_READ = Duration.ofMillis(5);

  /**
   * A writer is busy if this many operations have come since its last commit but one, at this pace.
   */
  private static final int BUSY_OPERATIONS = 3;

  private static final Duration BUSY_PACE = Duration.ofMillis(250);

  /** A newcomer needs a GET and a PUT, so it cannot get in between commits that have no gap. */
  private static final int COMMITS_WITHOUT_A_GAP = 12;

  private static final Duration SLOWEST_FIRST_PUT = Duration.ofMillis(500);

  private final NodeContext node;
  private final EventLoop loop;
  private final ManifestStore manifests;
  private final long writer;
  private final Set<CommitRecord> absentWriters = new HashSet<>();

  private Duration putTime = Duration.ZERO;
  private long operations;
  private long operationsBefore;
  private MonotonicTime countedFrom;
  private int streak;
  private long lastSequenceSeen = -1;
  private MonotonicTime committedAt;
  private MonotonicTime sharedUntil;
  private MonotonicTime heardAt;

  TurnTaking(NodeContext node, ManifestStore manifests, long writer) {
    this.node = node;
    this.loop = node.loop();
    this.manifests = manifests;
    this.writer = writer;
    this.committedAt = loop.now();
    this.countedFrom = committedAt;
    this.sharedUntil = committedAt;
    this.heardAt = committedAt;
    manifests.watch(this::noticeOtherWriters);
  }

  /** Notes sends or settlements of a kind that tend to keep coming. */
  void count(int more) {
    operations += more;
  }

  boolean isBusy() {
    long steady = loop.now().since(countedFrom).dividedBy(BUSY_PACE);
    return operationsBefore + operations >= Math.max(BUSY_OPERATIONS, steady)
        && !node.pending().isClosing();
  }

  void committed(MonotonicTime began) {
    // One stall of the store says little of the next write, and must not slow every turn after it.
    Duration most = putTime.isZero() ? SLOWEST_FIRST_PUT : putTime.multipliedBy(4);
    Duration took = Collections.min(List.of(loop.now().since(began), most));
    putTime = putTime.isZero() ? took : putTime.multipliedBy(7).plus(took).dividedBy(8);
    streak = began.since(committedAt).compareTo(putTime) < 0 ? streak + 1 : 0;
    countedFrom = committedAt;
    committedAt = loop.now();
    operationsBefore = operations;
    operations = 0;
  }

  /** Completes when it is this node's turn, with a manifest that is likely to be the newest. */
  CompletableFuture<Void> await(boolean mustRead) {
    if (streak >= COMMITS_WITHOUT_A_GAP) {
      streak = 0;
      return loop.sleep(putTime.multipliedBy(2)).thenCompose(woken -> await(mustRead));
    }
    boolean stale = !loop.hasPassed(sharedUntil) && loop.hasPassed(heardAt.plus(JUST_READ));
    return (mustRead || stale ? manifests.refresh() : Futures.done())
        .thenCompose(read -> queueUp());
  }

  private CompletableFuture<Void> queueUp() {
    List<CommitRecord> ahead = ahead();
    if (ahead.isEmpty()) {
      return Futures.done();
    }
    node.log()
        .debug(
            () ->
                manifests.keys()
                    + ": waiting for "
                    + ahead.size()
                    + " busy nodes to take their turns");
    // Those further back are more patient, so that they do not all give up at once.
    Duration timeout = putTime.multipliedBy(3L + 2L * ahead.size()).dividedBy(2);
    MonotonicTime giveUp = loop.now().plus(timeout).plus(node.ports().jittered(putTime));
    return watch(ahead, manifests.nextSequence(), giveUp);
  }

  private CompletableFuture<Void> watch(
      List<CommitRecord> ahead, long sequence, MonotonicTime giveUp) {
    if (manifests.nextSequence() != sequence) {
      return queueUp();
    }
    if (loop.hasPassed(giveUp)) {
      absentWriters.addAll(ahead);
      return Futures.done();
    }
    // Half the expected wait, since one that oversleeps its turn holds up all the others.
    Duration pause =
        putTime.multipliedBy(ahead.size() - 1L).dividedBy(2).plus(putTime.dividedBy(16));
    return loop.sleepUntil(loop.now().plus(pause).min(giveUp))
        .thenCompose(woken -> manifests.refresh())
        .thenCompose(read -> watch(ahead, sequence, giveUp));
  }

  /** The busy writers that have waited longer than this one, if it is busy itself. */
  private List<CommitRecord> ahead() {
    List<CommitRecord> table =
        manifests.head().map(head -> head.history().writers()).orElse(List.of());
    absentWriters.retainAll(table);
    List<CommitRecord> busy = table.stream().filter(CommitRecord::busy).toList();
    // One that has missed a whole round has left.
    List<CommitRecord> line =
        busy.stream()
            .filter(commit -> manifests.nextSequence() - commit.sequence() <= busy.size() + 3)
            .filter(commit -> !absentWriters.contains(commit))
            .toList();
    List<CommitRecord> ahead =
        line.stream().takeWhile(commit -> commit.writer() != writer).toList();
    return ahead.size() < line.size() ? ahead : List.of();
  }

  private void noticeOtherWriters() {
    heardAt = loop.now();
    Optional<CommitRecord> last = manifests.head().map(head -> head.history().last());
    if (last.isPresent() && last.get().sequence() > lastSequenceSeen) {
      if (lastSequenceSeen >= 0 && last.get().writer() != writer) {
        sharedUntil = heardAt.plus(SHARING_MEMORY);
        streak = 0;
      }
      lastSequenceSeen = last.get().sequence();
    }
  }
}
