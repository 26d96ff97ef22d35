package io.okuri.engine.commit;

import io.okuri.engine.port.EventLoop;
import io.okuri.engine.port.MonotonicTime;
import java.time.Duration;
import java.util.ArrayDeque;
import java.util.Deque;

/** Predicts whether this node will want another commit of a shard before its turn comes round. */
public final class CommitDemand {
  /** It is steady if this many operations have come since its last commit but one, at this pace. */
  private static final int STEADY_OPERATIONS = 3;

  private static final Duration STEADY_PACE = Duration.ofMillis(250);

  /** How many of the latest needs give the rate. */
  private static final int SAMPLE = 12;

  /** With this many needs expected in a round, missed turns cost less than lost races would. */
  private static final double LIKELY = 0.4;

  /**
   * A shorter round means a few writers, who do better by racing than by waiting for each other.
   */
  private static final Duration LONG_ROUND = Duration.ofMillis(400);

  /** A FIFO group gets one call for each turn of its node, so a line costs it more. */
  private static final Duration LONG_FIFO_ROUND = Duration.ofSeconds(2);

  private final EventLoop loop;
  private final Deque<MonotonicTime> needs = new ArrayDeque<>();
  private long operations;
  private long operationsBefore;
  private MonotonicTime countedFrom;
  private MonotonicTime committedAt;

  CommitDemand(EventLoop loop) {
    this.loop = loop;
    this.committedAt = loop.now();
    this.countedFrom = committedAt;
  }

  /** Notes sends or settlements of a kind that tend to keep coming. */
  public void count(int more) {
    operations += more;
  }

  /** Notes something that cannot wait for a ride in another commit. A burst counts once. */
  public void noteNeed() {
    if (needs.isEmpty() || loop.hasPassed(needs.getLast().plus(STEADY_PACE))) {
      needs.add(loop.now());
      if (needs.size() > SAMPLE) {
        needs.remove();
      }
    }
  }

  void committed() {
    countedFrom = committedAt;
    committedAt = loop.now();
    operationsBefore = operations;
    operations = 0;
  }

  boolean isExpectedWithin(Duration round, boolean fifo) {
    long steady = loop.now().since(countedFrom).dividedBy(STEADY_PACE);
    return operationsBefore + operations >= Math.max(STEADY_OPERATIONS, steady)
        || (needs.size() > 1
            && round.compareTo(fifo ? LONG_FIFO_ROUND : LONG_ROUND) >= 0
            && (needs.size() - 1.0) * round.toNanos()
                >= LIKELY * loop.now().since(needs.getFirst()).toNanos());
  }
}
