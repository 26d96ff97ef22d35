package io.okuri.engine.commit;

import io.okuri.engine.manifest.CommitHistory;
import io.okuri.engine.manifest.CommitRecord;
import io.okuri.engine.port.EventLoop;
import io.okuri.engine.port.MonotonicTime;
import java.time.Duration;
import java.util.HashSet;
import java.util.List;
import java.util.Set;
import java.util.stream.IntStream;

/**
 * The busy writers of a shard, in order of longest wait, as one node works it out from the
 * manifests that it sees. It also counts the crowd.
 */
final class WriterLine {
  /** The crowd is the writers of the last one or two such periods. */
  private static final Duration CROWD_PERIOD = Duration.ofSeconds(10);

  /** One writer that has had its turn shows that up to this many before it were passed over. */
  private static final int PASSED_OVER = 3;

  private final EventLoop loop;
  private final long self;
  private final Set<CommitRecord> absent = new HashSet<>();
  private List<CommitRecord> line = List.of();
  private List<CommitRecord> table = List.of();
  private long crowdAfter = -1;
  private long periodAfter = -1;
  private MonotonicTime periodEnd;

  WriterLine(EventLoop loop, long self) {
    this.loop = loop;
    this.self = self;
    this.periodEnd = loop.now();
  }

  /** Takes in a newer manifest. */
  void update(CommitHistory history) {
    startPeriodIfDue();
    if (table.isEmpty()) {
      crowdAfter = history.sequence();
      periodAfter = crowdAfter;
    }
    table = history.writers();
    Set<CommitRecord> unmoved = new HashSet<>(table);
    absent.addAll(passedOver(unmoved));
    absent.retainAll(unmoved);
    List<CommitRecord> busy = table.stream().filter(CommitRecord::busy).toList();
    // One that has missed two rounds has left.
    line =
        busy.stream()
            .filter(commit -> history.sequence() - commit.sequence() < 2L * busy.size() + 3)
            .filter(commit -> !absent.contains(commit))
            .toList();
  }

  int size() {
    return line.size();
  }

  /** How many writers go before this node. None do unless it is in the line itself. */
  int ahead() {
    return Math.max(0, place());
  }

  /** Whether this node's last commit said that it would be back. */
  boolean isExpectedBack() {
    return table.stream().anyMatch(commit -> commit.writer() == self && commit.busy());
  }

  /** Stops waiting for those ahead, until they commit again. */
  void skipThoseAhead() {
    absent.addAll(line.subList(0, ahead()));
    line = line.subList(ahead(), line.size());
  }

  /** How many nodes have been seen to commit lately. */
  int crowd() {
    startPeriodIfDue();
    return (int) table.stream().filter(commit -> commit.sequence() > crowdAfter).count();
  }

  private int place() {
    return IntStream.range(0, line.size())
        .filter(i -> line.get(i).writer() == self)
        .findFirst()
        .orElse(-1);
  }

  /**
   * The front of the line that the turn has gone past. Without this, each node would wait anew for
   * a writer that has not come. A lone writer that jumps the line from far back proves nothing.
   */
  private List<CommitRecord> passedOver(Set<CommitRecord> unmoved) {
    int score = 0;
    int best = 0;
    int end = 0;
    for (int i = 0; i < line.size(); i++) {
      score += unmoved.contains(line.get(i)) ? -1 : PASSED_OVER + 1;
      if (score > best) {
        best = score;
        end = i;
      }
    }
    return line.subList(0, end);
  }

  private void startPeriodIfDue() {
    if (loop.hasPassed(periodEnd)) {
      long latest = table.isEmpty() ? -1 : table.get(table.size() - 1).sequence();
      crowdAfter = loop.hasPassed(periodEnd.plus(CROWD_PERIOD)) ? latest : periodAfter;
      periodAfter = latest;
      periodEnd = loop.now().plus(CROWD_PERIOD);
    }
  }
}
