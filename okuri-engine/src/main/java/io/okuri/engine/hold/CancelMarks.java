package io.okuri.engine.hold;

import io.okuri.engine.value.Positions;
import java.util.Collections;
import java.util.Map;
import java.util.TreeMap;

/** By token, the claimed messages that have been cancelled. Only an ack can still complete one. */
public record CancelMarks(Map<Long, Positions> byToken) {
  public static final CancelMarks NONE = new CancelMarks(Map.of());

  public CancelMarks {
    Map<Long, Positions> marked = new TreeMap<>(byToken);
    marked.values().removeIf(Positions::isEmpty);
    byToken = Collections.unmodifiableMap(marked);
  }

  public boolean isEmpty() {
    return byToken.isEmpty();
  }

  public Positions in(long token) {
    return byToken.getOrDefault(token, Positions.NONE);
  }

  /** Those of a hold's positions that are marked. */
  public Positions among(Hold hold, Positions positions) {
    return hold.status() instanceof Hold.Claimed claimed && byToken.containsKey(claimed.token())
        ? in(claimed.token()).intersect(positions)
        : Positions.NONE;
  }

  public CancelMarks plus(Map<Long, Positions> more) {
    Map<Long, Positions> all = new TreeMap<>(byToken);
    more.forEach((token, positions) -> all.merge(token, positions, Positions::plus));
    return new CancelMarks(all);
  }

  /** Without the messages that have since left their claims. */
  public CancelMarks within(Map<Hold, Positions> holds) {
    if (isEmpty()) {
      return this;
    }
    Map<Long, Positions> left = new TreeMap<>();
    holds.forEach(
        (hold, positions) ->
            left.merge(hold.status().token(), among(hold, positions), Positions::plus));
    return new CancelMarks(left);
  }
}
