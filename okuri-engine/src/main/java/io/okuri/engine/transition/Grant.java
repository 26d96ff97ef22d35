package io.okuri.engine.transition;

import io.okuri.engine.model.Hold;
import io.okuri.engine.model.Positions;
import java.time.Duration;
import java.util.OptionalLong;

/**
 * Positions of one lane that a claim has delivered under one token.
 *
 * @param suspectAfter if some message here may be killing its holders, the token that expired
 * @param last whether this is their last attempt
 */
public record Grant(
    Hold hold, Positions positions, Duration visibility, OptionalLong suspectAfter, boolean last) {
  public boolean suspect() {
    return suspectAfter.isPresent();
  }

  public long lane() {
    return hold.lane();
  }

  public long token() {
    return hold.status().token();
  }
}
