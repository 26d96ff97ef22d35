package io.okuri.engine.transition;

import io.okuri.engine.model.Hold;
import io.okuri.engine.model.Positions;
import java.time.Duration;

/**
 * Positions of one lane that a claim has delivered under one token.
 *
 * @param suspect whether some message here may be killing its holders
 * @param last whether this is their last attempt
 */
public record Grant(
    Hold hold, Positions positions, Duration visibility, boolean suspect, boolean last) {
  public long lane() {
    return hold.lane();
  }

  public long token() {
    return hold.status().token();
  }
}
