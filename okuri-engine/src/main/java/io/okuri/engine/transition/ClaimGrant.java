package io.okuri.engine.transition;

import io.okuri.engine.hold.Hold;
import io.okuri.engine.lane.Lane;
import io.okuri.engine.lane.SizeLimits;
import io.okuri.engine.read.ReadBudget;
import io.okuri.engine.value.Positions;
import java.time.Duration;
import java.util.List;
import java.util.Optional;
import java.util.OptionalLong;
import java.util.function.LongFunction;

/**
 * Positions of one lane that a claim has delivered under one token.
 *
 * @param suspectAfter if some message here may be killing its holders, the token that expired
 * @param last whether this is their last attempt
 */
public record ClaimGrant(
    Hold hold, Positions positions, Duration visibility, OptionalLong suspectAfter, boolean last) {
  /** About how much has to be read to deliver what one claim was granted. */
  public static long bytesToRead(
      List<ClaimGrant> grants, LongFunction<Optional<Lane>> lanes, SizeLimits limits) {
    ReadBudget budget = new ReadBudget(limits);
    grants.forEach(
        grant ->
            lanes.apply(grant.lane()).ifPresent(lane -> budget.spend(lane, grant.positions())));
    return limits.readBytes() - budget.left();
  }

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
