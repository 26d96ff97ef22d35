package io.okuri.engine.transition;

import io.okuri.Damage;
import io.okuri.engine.model.Extent;
import io.okuri.engine.model.Lane;
import io.okuri.engine.model.Quarantined;
import java.util.Collections;
import java.util.List;

/**
 * The transitions that change how messages are stored, not which there are. Each was planned on an
 * older manifest, so it checks its premises again and says whether they held.
 */
public final class Upkeep {
  private Upkeep() {}

  /** Replaces inline extents of the log with the segment that was made of them. */
  public static Transition<Boolean> seal(Extent sealed) {
    return draft -> {
      Lane log = draft.lane(Lane.LOG);
      List<Extent> covered =
          log.extents().stream()
              .filter(extent -> extent.first() < sealed.end() && sealed.first() < extent.end())
              .toList();
      // Some may have been settled and dropped since, which does no harm.
      return !covered.isEmpty()
          && covered.stream().allMatch(extent -> extent.content() instanceof Extent.Inline)
          && replace(draft, log, covered, sealed);
    };
  }

  /** Replaces neighbouring extents with the page that lists them. */
  public static Transition<Boolean> fold(long lane, List<Extent> extents, Extent page) {
    return draft -> draft.findLane(lane).map(l -> replace(draft, l, extents, page)).orElse(false);
  }

  /** Moves the epoch on, unless another node has since the caller saw {@code seen}. */
  public static Transition<Long> advanceEpoch(long seen, int steps) {
    return draft -> {
      long missing = seen + steps - draft.epoch();
      if (missing > 0) {
        draft.advanceEpoch((int) missing);
      }
      return draft.epoch();
    };
  }

  /** Gives up the messages that damage has made unreadable, and keeps the object for a person. */
  public static Transition<Damage> quarantine(long incarnation, Loss loss) {
    return draft -> {
      draft.definition().requireLive(incarnation);
      long messages =
          draft.findLane(loss.lane()).isPresent()
              ? draft.discard(loss.lane(), loss.positions())
              : 0;
      // With nothing left to give up, the object may be unreached, and so is not ours to keep.
      if (messages > 0) {
        loss.extent().object().ifPresent(id -> draft.quarantine(new Quarantined(id, messages)));
      }
      return new Damage(loss.cause().key(), loss.cause().problem(), messages);
    };
  }

  private static boolean replace(Draft draft, Lane lane, List<Extent> old, Extent replacement) {
    int index = Collections.indexOfSubList(lane.extents(), old);
    if (index < 0 || !draft.admits(replacement.object().orElseThrow())) {
      return false;
    }
    draft.put(lane.splice(index, index + old.size(), List.of(replacement)));
    return true;
  }
}
