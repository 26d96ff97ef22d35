package io.okuri.cli;

import io.okuri.Message;
import java.util.HashMap;
import java.util.Map;

/**
 * What the options of {@code send} put on every message, and the kind of queue that it must suit.
 *
 * @param defaults has everything but the body
 */
record Envelope(Message defaults, boolean fifo) {
  Envelope {
    refuseWhatTheQueueLacks(defaults, fifo);
  }

  /**
   * Gives a message the defaults for whatever it does not have.
   *
   * @throws IllegalArgumentException if the queue would refuse it
   */
  Message around(Message own) {
    Message message = own;
    if (!defaults.attributes().isEmpty()) {
      Map<String, String> attributes = new HashMap<>(defaults.attributes());
      attributes.putAll(own.attributes());
      message = message.withAttributes(attributes);
    }
    if (own.group().isEmpty()) {
      message = defaults.group().map(message::withGroup).orElse(message);
    }
    if (own.dedupKey().isEmpty()) {
      message = defaults.dedupKey().map(message::withDedupKey).orElse(message);
    }
    if (!isTimed(own)) {
      message = defaults.delay().map(message::withDelay).orElse(message);
      message = defaults.runAt().map(message::withRunAt).orElse(message);
    }
    refuseWhatTheQueueLacks(message, fifo);
    requireGroup(message);
    return message;
  }

  /** Refuses a message that has no group, if the queue needs one. */
  void requireGroup(Message message) {
    if (fifo && message.group().isEmpty()) {
      throw new IllegalArgumentException(
          "the queue is FIFO, so each message needs a group. Pass --group, or \"group\" in --jsonl");
    }
  }

  private static void refuseWhatTheQueueLacks(Message message, boolean fifo) {
    if (!fifo && message.group().isPresent()) {
      throw new IllegalArgumentException(
          "the queue is not FIFO, so it would not keep a group in order. Leave the group out, or"
              + " use a queue created with --fifo");
    }
    if (fifo && isTimed(message)) {
      throw new IllegalArgumentException(
          "the queue is FIFO, so a message cannot have a delay of its own. Delay them all with"
              + " 'okuri configure QUEUE --delay D'");
    }
  }

  private static boolean isTimed(Message message) {
    return message.delay().isPresent() || message.runAt().isPresent();
  }
}
