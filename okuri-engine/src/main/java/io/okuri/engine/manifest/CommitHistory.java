package io.okuri.engine.manifest;

import java.util.ArrayList;
import java.util.List;

/**
 * Where a manifest stands among its shard's commits.
 *
 * @param lineage drawn at commit 0, so that a wiped and reused bucket is told from the original
 * @param ringSize the number of slots, fixed at commit 0
 * @param writers each recent writer's last commit, oldest first. The last is this manifest's own
 * @param remembersFrom the commits before this may have been evicted from {@code writers}
 */
public record CommitHistory(
    long lineage, int ringSize, List<CommitRecord> writers, long remembersFrom) {
  public static final int MAX_RING_SIZE = 64;

  /** What became of a commit. */
  public enum Fate {
    WON,
    LOST,
    UNKNOWN
  }

  public CommitHistory {
    writers = List.copyOf(writers);
  }

  public CommitRecord last() {
    return writers.get(writers.size() - 1);
  }

  public long sequence() {
    return last().sequence();
  }

  public CommitHistory then(CommitRecord commit, int tableSize) {
    List<CommitRecord> table = new ArrayList<>(writers);
    table.removeIf(entry -> entry.writer() == commit.writer());
    table.add(commit);
    long from = remembersFrom;
    while (table.size() > tableSize) {
      from = table.remove(0).sequence() + 1;
    }
    return new CommitHistory(lineage, ringSize, table, from);
  }

  /** Whether a commit whose sequence number this history has reached is part of it. */
  public Fate fateOf(CommitRecord commit) {
    for (CommitRecord entry : writers) {
      if (entry.writer() == commit.writer()) {
        if (entry.sequence() > commit.sequence()) {
          return Fate.UNKNOWN;
        }
        return entry.equals(commit) ? Fate.WON : Fate.LOST;
      }
    }
    return commit.sequence() >= remembersFrom ? Fate.LOST : Fate.UNKNOWN;
  }

  /** Whether one of the two could have grown from the other. */
  public boolean agreesWith(CommitHistory other) {
    CommitHistory older = sequence() <= other.sequence() ? this : other;
    CommitHistory newer = sequence() <= other.sequence() ? other : this;
    return lineage == other.lineage
        && ringSize == other.ringSize
        && older.writers.stream().noneMatch(commit -> newer.fateOf(commit) == Fate.LOST);
  }
}
