package io.okuri.engine.hold;

import io.okuri.Message;
import io.okuri.engine.lane.LaneKey;
import java.util.Collections;
import java.util.List;

/**
 * Whose turn it is, among the keys of a shard's lanes. It is empty while only one has messages.
 *
 * @param order the keys that have messages, from the one whose turn is next
 * @param streaks for each priority from 1, how many it has had in a row while a lower one waited
 * @param quietStreak how many in a row have gone to keys with few messages, out of their turn
 */
public record LaneRotation(List<LaneKey> order, List<Integer> streaks, int quietStreak) {
  /** The longest streak. */
  public static final int RATIO = 8;

  public static final LaneRotation NONE =
      new LaneRotation(List.of(), Collections.nCopies(Message.LOWEST_PRIORITY, 0), 0);

  public LaneRotation {
    order = List.copyOf(order);
    streaks = List.copyOf(streaks);
  }
}
