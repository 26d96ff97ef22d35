package io.okuri.engine.commit;

import static io.okuri.engine.value.Comparables.max;
import static io.okuri.engine.value.Comparables.min;

import io.okuri.engine.context.NodeContext;
import io.okuri.engine.manifest.CommitHistory;
import io.okuri.engine.manifest.Manifest;
import io.okuri.engine.port.EventLoop;
import io.okuri.engine.port.Futures;
import io.okuri.engine.port.MonotonicTime;
import io.okuri.engine.storage.ManifestStore;
import java.time.Duration;
import java.util.Collections;
import java.util.List;
import java.util.concurrent.CompletableFuture;

/**
 * Decides when this node should try to commit, so that a crowd costs time and not requests.
 *
 * <p>Retrying at once wastes most PUTs, and backing off lets the last winner win for ever. So a
 * writer that is likely to be back before its turn comes round marks its commit busy. Busy writers
 * go in order of longest wait, watch with conditional GETs, and skip one that does not show up. Any
 * other writer races, and pauses only once it keeps losing. All this is a hint: safety never
 * depends on it.
 */
public final class TurnTaking {
  /** In a crowd of this size or more, an ack waits longer for a ride: this long for each node. */
  private static final int CROWD = 6;

  private static final Duration RIDE_WAIT_A_NODE = Duration.ofMillis(400);
  private static final Duration USUAL_RIDE_WAIT = Duration.ofSeconds(1);
  private static final Duration LONGEST_RIDE_WAIT = Duration.ofSeconds(10);

  /** For this long after another node has committed, a GET is a better first guess than a PUT. */
  private static final Duration SHARING_MEMORY = Duration.ofSeconds(30);

  /** A manifest that was read this recently is not worth reading again before a write. */
  private static final Duration JUST_READ = Duration.ofMillis(5);

  /** A newcomer needs a GET and a PUT, so it cannot get in between commits that have no gap. */
  private static final int COMMITS_WITHOUT_A_GAP = 12;

  private static final Duration SLOWEST_FIRST_PUT = Duration.ofMillis(500);
  private static final Duration LONGEST_PAUSE = Duration.ofSeconds(2);

  /** With this many writers ahead, there is still time for an upload before this node's turn. */
  private static final int NEAR = 10;

  /** A light crowd loses this many races in a row by chance, and a pause would only slow it. */
  private static final int FREE_LOSSES = 9;

  /** A commit accounts for this many PUTs' time. Beyond that, the line has been standing still. */
  private static final int PUTS_A_TURN = 3;

  private final NodeContext node;
  private final EventLoop loop;
  private final ManifestStore manifests;
  private final long writer;
  private final WriterLine line;
  private final CommitDemand demand;
  private final Runnable onTurnNear;
  private Duration putTime = Duration.ZERO;
  private Duration lostAttemptTime = Duration.ZERO;
  private CompletableFuture<Void> sleep = Futures.done();
  private boolean carriesOthers;
  private int streak;
  private int lossesInARow;
  private long lastSequenceSeen = -1;
  private MonotonicTime committedAt;
  private MonotonicTime firstLossAt;
  private MonotonicTime sharedUntil;
  private MonotonicTime heardAt;

  TurnTaking(NodeContext node, ManifestStore manifests, long writer, Runnable onTurnNear) {

    this.node = node;
    this.loop = node.loop();
    this.manifests = manifests;
    this.writer = writer;
    this.demand = new CommitDemand(loop);
    this.onTurnNear = onTurnNear;
    this.line = new WriterLine(loop, writer);
    this.committedAt = loop.now();
    this.firstLossAt = committedAt;
    this.sharedUntil = committedAt;
    this.heardAt = committedAt;
    manifests.watch(this::noticeOtherWriters);
  }

  WriterLine line() {
    return line;
  }

  /** About how long the busy writers take to have one turn each. */
  public Duration round() {
    return (putTime.isZero() ? lostAttemptTime : putTime).multipliedBy(line.size());
  }

  /** How many nodes have been seen to commit lately. */
  public int crowd() {
    return line.crowd();
  }

  public CommitDemand demand() {
    return demand;
  }

  /**
   * How long an ack should wait for a ride in another commit.
   *
   * @param watched whether a client may be waiting for its outcome, which outside a crowd is worth
   *     a commit of its own
   */
  public Duration rideWait(boolean watched) {
    Duration linger = node.options().linger();
    if (line.isExpectedBack()) {
      return linger; // Others are waiting for this node to take its turn.
    }
    int crowd = crowd();
    Duration wait =
        crowd < CROWD
            ? Collections.min(List.of(linger.multipliedBy(watched ? 1 : 10), USUAL_RIDE_WAIT))
            : min(RIDE_WAIT_A_NODE.multipliedBy(crowd), LONGEST_RIDE_WAIT);
    Duration safe = manifests.state().settings().visibility().dividedBy(4);
    return max(linger, min(wait, safe));
  }

  boolean isBusy() {
    Duration raced = lossesInARow == 0 ? Duration.ZERO : loop.now().since(firstLossAt);
    return demand.isExpectedWithin(max(round(), raced), manifests.state().settings().fifo())
        && !node.pending().isClosing();
  }

  void committed(MonotonicTime began) {
    // One stall of the store says little of the next write, and must not slow every turn after it.
    Duration most = putTime.isZero() ? SLOWEST_FIRST_PUT : putTime.multipliedBy(4);
    Duration took = min(loop.now().since(began), most);
    putTime = putTime.isZero() ? took : putTime.multipliedBy(7).plus(took).dividedBy(8);
    streak = began.since(committedAt).compareTo(putTime) < 0 ? streak + 1 : 0;
    committedAt = loop.now();
    lossesInARow = 0;
    demand.committed();
  }

  void lost(MonotonicTime began) {
    firstLossAt = lossesInARow++ == 0 ? began : firstLossAt;
    lostAttemptTime = min(loop.now().since(began), SLOWEST_FIRST_PUT);
  }

  /** Hears that the next commit serves other nodes too, and so gives way to one writer at most. */
  void carryOthers() {
    if (!carriesOthers) {
      carriesOthers = true;
      loop.at(loop.now(), () -> sleep.complete(null));
    }
  }

  /** Hears that nothing is left to commit. */
  void idle() {
    carriesOthers = false;
    lossesInARow = 0;
  }

  /**
   * Completes when it is this node's turn, with a manifest that is likely to be the newest.
   *
   * @param deadline of the operation that has least time left
   */
  CompletableFuture<Void> await(boolean mustRead, MonotonicTime deadline) {
    Duration pause = pauseAfterLosses(deadline);
    if (streak >= COMMITS_WITHOUT_A_GAP) {
      streak = 0;
      pause = putTime.multipliedBy(2);
    }
    return pause.isZero()
        ? readAndQueueUp(mustRead)
        : loop.sleep(pause).thenCompose(woken -> readAndQueueUp(mustRead));
  }

  /** Random, and up to twice as long with each loss, but shorter again as time runs out. */
  private Duration pauseAfterLosses(MonotonicTime deadline) {
    // Groups wait for a FIFO queue's commits, and more of its races are lost by chance.
    int free = manifests.state().settings().fifo() ? 2 * FREE_LOSSES : FREE_LOSSES;
    if (lossesInARow < free || line.isExpectedBack() || carriesOthers) {
      return Duration.ZERO;
    }
    Duration longest =
        Collections.min(
            List.of(
                lostAttemptTime.multipliedBy(1L << Math.min(lossesInARow - free, 10)),
                deadline.since(loop.now()).dividedBy(8),
                LONGEST_PAUSE));
    return Duration.ofNanos(
        (long) (Math.max(0, longest.toNanos()) * node.ports().random().nextDouble()));
  }

  private CompletableFuture<Void> readAndQueueUp(boolean mustRead) {
    boolean stale = !loop.hasPassed(sharedUntil) && loop.hasPassed(heardAt.plus(JUST_READ));
    return (mustRead || stale ? manifests.refresh() : Futures.done())
        .thenCompose(read -> line.ahead() == 0 ? Futures.done() : new Wait().watch());
  }

  /** One wait in the line. */
  private final class Wait {
    private final Duration jitter = node.ports().jittered(putTime);
    private long sequence = manifests.nextSequence();
    private MonotonicTime stillSince = loop.now();
    private boolean far;

    Wait() {
      node.log()
          .debug(
              () ->
                  "%s: waiting for %d busy nodes to take their turns"
                      .formatted(manifests.keys(), line.ahead()));
    }

    CompletableFuture<Void> watch() {
      int ahead =
          carriesOthers
              ? Math.min(line.ahead(), sequence == manifests.nextSequence() ? 1 : 0)
              : line.ahead();
      if (far && ahead <= NEAR) {
        onTurnNear.run();
      }
      far = ahead > NEAR;
      long commits = manifests.nextSequence() - sequence;
      sequence += commits;
      stillSince = stillSince.plus(putTime.multipliedBy(PUTS_A_TURN * commits)).min(loop.now());
      // Those further back are more patient, so that they do not all give up at once.
      MonotonicTime giveUp =
          stillSince.plus(putTime.multipliedBy(3L + 2L * ahead).dividedBy(2)).plus(jitter);
      if (ahead == 0 || loop.hasPassed(giveUp)) {
        line.skipThoseAhead();
        return Futures.done();
      }
      // Half the expected wait, since one that oversleeps its turn holds up all the others.
      Duration pause = putTime.multipliedBy(ahead - 1L).dividedBy(2).plus(putTime.dividedBy(16));
      sleep = loop.sleepUntil(loop.now().plus(pause).min(giveUp));
      return sleep.thenCompose(woken -> manifests.refresh()).thenCompose(read -> watch());
    }
  }

  private void noticeOtherWriters() {
    heardAt = loop.now();
    CommitHistory history = manifests.head().map(Manifest::history).orElse(null);
    if (history != null && history.sequence() > lastSequenceSeen) {
      if (lastSequenceSeen >= 0 && history.last().writer() != writer) {
        sharedUntil = heardAt.plus(SHARING_MEMORY);
        streak = 0;
      }
      lastSequenceSeen = history.sequence();
      line.update(history);
    }
  }
}
