package io.okuri.engine.transition;

import io.okuri.engine.model.Hold;
import io.okuri.engine.model.Lane;
import io.okuri.engine.model.Positions;
import io.okuri.engine.model.ShardState;
import java.time.Instant;

/** Which of a shard's messages are ready, in flight and delayed at one time. */
public record Census(ShardState state, Instant now) {

  public Positions ready(Lane lane) {
    return lane.fresh().plus(state.held(lane.id(), hold -> !hold.hidden().contains(now)));
  }

  public long ready() {
    return state.lanes().stream().mapToLong(lane -> ready(lane).size()).sum();
  }

  public long inFlight() {
    return hidden(Hold.Claimed.class);
  }

  public long delayed() {
    return hidden(Hold.Waiting.class);
  }

  private long hidden(Class<? extends Hold.Status> status) {
    return state.holds().entrySet().stream()
        .filter(entry -> status.isInstance(entry.getKey().status()))
        .filter(entry -> entry.getKey().hidden().contains(now))
        .mapToLong(entry -> entry.getValue().size())
        .sum();
  }
}
