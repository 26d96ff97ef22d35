package io.okuri;

import java.time.Duration;
import java.util.Optional;
import org.jspecify.annotations.Nullable;

/**
 * How much to receive, and how long to wait for it. Immutable.
 *
 * <pre>{@code
 * queue.receive(ReceiveOptions.upTo(100).withWait(Duration.ofSeconds(20)))
 * }</pre>
 */
public final class ReceiveOptions {
  /** The most messages that one receive may ask for. */
  public static final int MAX_MESSAGES = 10_000;

  private static final Duration MAX_WAIT = Duration.ofDays(365);

  private final int max;
  private final Duration wait;
  private final @Nullable Duration visibility;

  private final boolean sqsRules;

  private ReceiveOptions(int max, Duration wait, @Nullable Duration visibility, boolean sqsRules) {
    this.sqsRules = sqsRules;
    this.max = max;
    this.wait = wait;
    this.visibility = visibility;
  }

  /** At most {@code max} messages, with no wait, under the queue's own visibility timeout. */
  public static ReceiveOptions upTo(int max) {
    Checks.within("the number of messages to receive", max, 1, MAX_MESSAGES);
    return new ReceiveOptions(max, Duration.ZERO, null, false);
  }

  /** Waits this long for a first message: a long poll. */
  public ReceiveOptions withWait(Duration wait) {
    Checks.within("the wait", wait, Duration.ZERO, MAX_WAIT);
    return new ReceiveOptions(max, wait, visibility, sqsRules);
  }

  /** Hides the messages from other receivers for this long, whatever the queue's setting. */
  public ReceiveOptions withVisibility(Duration visibility) {
    return new ReceiveOptions(max, wait, Checks.visibility(visibility), sqsRules);
  }

  /**
   * Receives as Amazon SQS does, which differs in three ways.
   *
   * <ul>
   *   <li>It takes as much of one FIFO group as it can before it starts on the next. That leaves
   *       more groups to other receivers, and may take more reads.
   *   <li>It takes a FIFO group's oldest messages once their claim has expired, even if later ones
   *       have been extended. The group then has two holders, unless a worker has it.
   *   <li>If it makes dead letters, it waits a moment for them to reach their queue.
   * </ul>
   */
  @Internal
  public ReceiveOptions withSqsRules() {
    return new ReceiveOptions(max, wait, visibility, true);
  }

  /** The most messages to return. */
  public int max() {
    return max;
  }

  /** How long to wait for a first message. */
  public Duration waitTime() {
    return wait;
  }

  /** The visibility timeout, if it is not the queue's. */
  public Optional<Duration> visibility() {
    return Optional.ofNullable(visibility);
  }

  /** See {@link #withSqsRules}. */
  @Internal
  public boolean sqsRules() {
    return sqsRules;
  }
}
