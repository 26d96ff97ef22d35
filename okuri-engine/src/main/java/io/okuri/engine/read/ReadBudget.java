package io.okuri.engine.read;

import io.okuri.engine.lane.Lane;
import io.okuri.engine.lane.SizeLimits;
import io.okuri.engine.value.Positions;
import java.util.HashMap;
import java.util.Map;

/** Keeps what one receive, or one step of a cursor, has to read within a number of bytes. */
public final class ReadBudget {
  private final SizeLimits limits;
  private final Map<Long, Positions> taken = new HashMap<>();
  private long left;

  public ReadBudget(SizeLimits limits) {
    this(limits, limits.readBytes());
  }

  public ReadBudget(SizeLimits limits, long bytes) {
    this.limits = limits;
    this.left = Math.min(bytes, limits.readBytes());
  }

  /** How many bytes are still free. It is negative after a first message that is too large. */
  public long left() {
    return left;
  }

  /** As many of {@code positions}, from the first, as fit. The very first always does. */
  public Positions affordable(Lane lane, Positions positions) {
    if (costOf(lane, positions) <= left) {
      return positions;
    }
    long fits = taken.isEmpty() ? 1 : 0;
    long tooMany = positions.size();
    while (tooMany - fits > 1) {
      long middle = (fits + tooMany) / 2;
      if (costOf(lane, positions.take(middle)) <= left) {
        fits = middle;
      } else {
        tooMany = middle;
      }
    }
    return positions.take(fits);
  }

  public void spend(Lane lane, Positions positions) {
    left -= costOf(lane, positions);
    taken.merge(lane.id(), positions, Positions::plus);
  }

  /** What is read once serves all who share it, so only the difference counts. */
  private long costOf(Lane lane, Positions positions) {
    Positions before = taken.getOrDefault(lane.id(), Positions.NONE);
    Positions after = before.plus(positions);
    return ExtentWalk.overlapping(lane.extents(), positions).stream()
        .mapToLong(
            e -> e.bytesOf(after, limits.batchBytes()) - e.bytesOf(before, limits.batchBytes()))
        .sum();
  }
}
