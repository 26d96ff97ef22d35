package io.okuri.sqs.protocol;

import java.time.Duration;

/** SQS's limits, and those that follow from them. */
public final class SqsLimits {
  /** For one message, and for all those of a batch. */
  public static final int MESSAGE_BYTES = 1 << 20;

  /** Room for the largest message with each byte written as a six-character escape. */
  public static final int REQUEST_BYTES = 7 << 20;

  /** Several times what the fullest batch has. It bounds what a small request can expand to. */
  static final int VALUES = 5_000;

  static final int DEPTH = 8;
  static final int NAME_LENGTH = 2_048;
  static final int NUMBER_LENGTH = 40;

  public static final int BATCH_ENTRIES = 10;
  public static final Duration DELAY = Duration.ofMinutes(15);
  public static final Duration VISIBILITY = Duration.ofHours(12);
  public static final Duration WAIT = Duration.ofSeconds(20);

  private SqsLimits() {}
}
