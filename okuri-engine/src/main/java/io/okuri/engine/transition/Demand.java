package io.okuri.engine.transition;

import io.okuri.ReceiveOptions;
import java.time.Duration;
import java.util.Optional;
import java.util.UUID;

/**
 * What one receiver asks for.
 *
 * @param perGroup the most messages of one FIFO group
 * @param visibility if it is not the queue's own
 * @param worker the worker whose lease the claim is to name
 * @param takesSuspect whether it may be given messages among which one may be killing its holders
 */
public record Demand(
    int max,
    int perGroup,
    Optional<Duration> visibility,
    Optional<UUID> worker,
    boolean takesSuspect) {
  public static Demand of(ReceiveOptions options) {
    return new Demand(options.max(), options.max(), options.visibility(), Optional.empty(), true);
  }
}
