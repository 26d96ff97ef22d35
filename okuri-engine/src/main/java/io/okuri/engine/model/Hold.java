package io.okuri.engine.model;

import java.time.Instant;

/**
 * The terms on which some positions of a lane are kept, between their first claim and their
 * settlement. Messages on equal terms share one entry of the manifest.
 *
 * <pre>
 *   fresh ---claim---&gt; Claimed ---ack---&gt; settled
 *                      |  ^  \
 *                  nack|  |   claim, once the window is over: a new token
 *                      v  |claim
 *                     Waiting
 * </pre>
 *
 * @param attempts how often these messages have been delivered
 * @param group as in {@link Traits}
 * @param hidden when they may not be claimed. Its passing changes nothing by itself
 */
public record Hold(long lane, int attempts, long group, Window hidden, Status status) {
  public sealed interface Status {
    long token();
  }

  /** Delivered. A receipt with this token settles it, however late. */
  public record Claimed(long token, Instant since) implements Status {}

  /**
   * Given back. No receipt is valid.
   *
   * @param token the claim that it was. This keeps entries apart, and so no larger than a claim
   */
  public record Waiting(long token) implements Status {}

  public Hold withHidden(Window window) {
    return new Hold(lane, attempts, group, window, status);
  }

  public Hold waiting(int attemptsSpent, Window window) {
    return new Hold(lane, attemptsSpent, group, window, new Waiting(status.token()));
  }
}
