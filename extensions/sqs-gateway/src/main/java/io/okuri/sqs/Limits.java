package io.okuri.sqs;

import java.time.Duration;

/** SQS's limits that more than one action has. */
final class Limits {
  /** For one message, and for all those of a batch. */
  static final int MESSAGE_BYTES = 1 << 20;

  static final int BATCH_ENTRIES = 10;
  static final Duration DELAY = Duration.ofMinutes(15);
  static final Duration VISIBILITY = Duration.ofHours(12);
  static final Duration WAIT = Duration.ofSeconds(20);

  private Limits() {}
}
