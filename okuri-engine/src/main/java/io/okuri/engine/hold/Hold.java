package io.okuri.engine.hold;

import static java.nio.charset.StandardCharsets.UTF_8;

import io.okuri.QueueName;
import io.okuri.engine.lane.DeliveryMetadata;
import io.okuri.engine.value.ObjectId;
import io.okuri.engine.value.TimeWindow;
import java.time.Instant;
import java.util.Optional;
import java.util.function.Function;

/**
 * The terms on which some positions of a lane are kept, between their first claim and their
 * settlement. Messages on equal terms share one entry of the manifest.
 *
 * <pre>
 *   from      by                                      to
 *   fresh     a claim                                 Claimed
 *   Claimed   an ack                                  settled
 *   Claimed   a nack or a release                     Waiting
 *   Claimed   a claim, once it is no longer kept      Claimed, with a new token
 *   Claimed   the failure of its last attempt         Leaving
 *   Waiting   a claim, once it is no longer hidden    Claimed
 *   Waiting   relocation                              fresh, in a delay lane
 *   ready     a redrive                               Leaving
 *   ready     its expiry                              Leaving, or settled
 *   fresh     a retry now, if it is not due           Waiting
 *   any       a cancel, once no live claim has it     settled
 *   Leaving   its arrival in the target               settled
 * </pre>
 *
 * @param attempts how often these messages have been delivered
 * @param group as in {@link DeliveryMetadata}
 * @param hidden when others must leave them be. Its passing changes nothing by itself
 */
public record Hold(long lane, int attempts, long group, TimeWindow hidden, Status status) {
  public sealed interface Status {
    long token();

    /** Dispatch that stops compiling when a status is added. */
    <R> R match(
        Function<Claimed, R> ifClaimed,
        Function<Waiting, R> ifWaiting,
        Function<Leaving, R> ifLeaving);
  }

  /** Delivered. A receipt with this token settles it, however late. */
  public record Claimed(long token, HoldOwner holder, Instant since) implements Status {
    /** The error of an attempt that ended so. */
    public static final String EXPIRED =
        "the claim expired: its holder died, hung or took longer than the visibility timeout";

    @Override
    public <R> R match(
        Function<Claimed, R> ifClaimed,
        Function<Waiting, R> ifWaiting,
        Function<Leaving, R> ifLeaving) {
      return ifClaimed.apply(this);
    }
  }

  /**
   * Given back. No receipt is valid.
   *
   * @param token the claim that it was. This keeps entries apart, and so no larger than a claim
   */
  public record Waiting(long token) implements Status {
    @Override
    public <R> R match(
        Function<Claimed, R> ifClaimed,
        Function<Waiting, R> ifWaiting,
        Function<Leaving, R> ifLeaving) {
      return ifWaiting.apply(this);
    }
  }

  /**
   * On its way to another queue, for good: it is never delivered here again. Its holder moves it at
   * once, and any node does once the hold is no longer hidden.
   *
   * @param error why it died, if it is to be a dead letter
   */
  public record Leaving(long token, HoldOwner holder, QueueName target, Optional<String> error)
      implements Status {
    /** Two holds that differed only in unpaired surrogates would be stored as one hold twice. */
    public Leaving {
      error = error.map(text -> new String(text.getBytes(UTF_8), UTF_8));
    }

    @Override
    public <R> R match(
        Function<Claimed, R> ifClaimed,
        Function<Waiting, R> ifWaiting,
        Function<Leaving, R> ifLeaving) {
      return ifLeaving.apply(this);
    }
  }

  public boolean isLeaving() {
    return status instanceof Leaving;
  }

  /** Whether its messages wait with no attempt spent, and so may still expire. */
  public boolean isUnstarted() {
    return status instanceof Waiting && attempts == 0;
  }

  public Optional<ObjectId> lease() {
    return status.match(
        claimed -> claimed.holder().lease(),
        waiting -> Optional.empty(),
        leaving -> Optional.empty());
  }

  public Hold withHidden(TimeWindow window) {
    return new Hold(lane, attempts, group, window, status);
  }

  public Hold waiting(int attemptsSpent, TimeWindow window) {
    return new Hold(lane, attemptsSpent, group, window, new Waiting(status.token()));
  }
}
