package io.okuri.engine.value;

import java.util.LongSummaryStatistics;
import java.util.NavigableSet;
import java.util.UUID;
import java.util.stream.LongStream;

/** Bounds on some ids, by {@link JobIds#timeOf}. Both ends are included. */
public record IdRange(long first, long last) {
  /** For ids of which nothing is known. */
  public static final IdRange ANY = new IdRange(0, JobIds.TIME_LIMIT - 1);

  public static IdRange of(LongStream times) {
    LongSummaryStatistics all = times.summaryStatistics();
    return all.getCount() == 0 ? ANY : new IdRange(all.getMin(), all.getMax());
  }

  public boolean contains(UUID id) {
    return first <= JobIds.timeOf(id) && JobIds.timeOf(id) <= last;
  }

  public boolean containsAny(NavigableSet<Long> times) {
    Long next = times.ceiling(first);
    return next != null && next <= last;
  }

  public IdRange hull(IdRange other) {
    return new IdRange(Math.min(first, other.first), Math.max(last, other.last));
  }
}
