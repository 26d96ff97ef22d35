package io.okuri.engine.transition;

import io.okuri.engine.model.Extent;
import io.okuri.engine.model.Hold;
import io.okuri.engine.model.Lane;
import io.okuri.engine.model.Letter;
import io.okuri.engine.model.Limits;
import io.okuri.engine.model.Positions;
import io.okuri.engine.model.ShardState;
import io.okuri.engine.model.Slot;
import io.okuri.engine.model.Summary;
import java.util.HashSet;
import java.util.Optional;
import java.util.Set;

/**
 * Finds a FIFO group that no claim can reach, because a few other groups fill all that a claim
 * looks at. Its messages wait however many handlers are idle.
 */
public final class StarvedGroup extends Scan {
  /** With this many groups in reach that nobody holds, handlers have enough to do. */
  private static final int FREE_GROUPS = 8;

  private static final int MAX_SEGMENTS_READ = 256;

  private final Set<Long> inReach = new HashSet<>();
  private final long maxGroups;
  private boolean beyondReach;
  private int segments;
  private Positions found = Positions.NONE;

  private StarvedGroup(Library library, long maxGroups) {
    super(library);
    this.maxGroups = maxGroups;
  }

  /** The first message of such a group. */
  public static Optional<Letter> find(ShardState state, Library library) {
    Lane log = state.log();
    Positions reached = log.fresh().take(Limits.LOOK_AHEAD);
    if (reached.equals(log.fresh())) {
      return Optional.empty();
    }
    StarvedGroup scan =
        new StarvedGroup(
            library,
            state.holds().keySet().stream().map(Hold::group).distinct().count() + FREE_GROUPS);
    scan.run(log, reached);
    scan.beyondReach = true;
    scan.run(log, log.fresh().minus(reached));
    return Reading.of(log, scan.found, library).found().stream()
        .map(Reading.Found::letter)
        .findFirst();
  }

  @Override
  Step approach(Summary summary, Positions share) {
    if (inReach.size() > maxGroups || segments >= MAX_SEGMENTS_READ) {
      return Step.STOP;
    }
    return !summary.groups().isEmpty() && inReach.containsAll(summary.groups())
        ? Step.SKIP
        : Step.ENTER;
  }

  @Override
  boolean reach(Extent segment) {
    segments++;
    return true;
  }

  @Override
  boolean meet(Slot slot) {
    if (!beyondReach) {
      inReach.add(slot.traits().group());
    } else if (!inReach.contains(slot.traits().group())) {
      found = Positions.of(slot.position());
    }
    return found.isEmpty();
  }

  @Override
  boolean meetDamage(Summary summary, Positions share) {
    return true;
  }
}
