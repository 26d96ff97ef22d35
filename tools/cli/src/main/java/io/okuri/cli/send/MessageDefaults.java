package io.okuri.cli.send;

import io.okuri.Message;
import java.util.HashMap;
import java.util.Map;

/**
 * What the options of {@code send} put on every message, and the kind of queue that it must suit.
 *
 * @param template has everything but the body
 */
record MessageDefaults(Message template, boolean fifo, boolean hasFormat2) {
  MessageDefaults {
    refuseWhatTheQueueLacks(template, fifo, hasFormat2);
  }

  /**
   * Gives a message the defaults for whatever it does not have.
   *
   * @throws IllegalArgumentException if the queue would refuse it
   */
  Message applyTo(Message own) {
    return applyTo(own, template.priority());
  }

  /** The same for a message that says what its priority is. */
  Message applyTo(Message own, int priority) {
    Message message = priority == own.priority() ? own : own.withPriority(priority);
    if (!template.attributes().isEmpty()) {
      Map<String, String> attributes = new HashMap<>(template.attributes());
      attributes.putAll(own.attributes());
      message = message.withAttributes(attributes);
    }
    if (own.group().isEmpty()) {
      message = template.group().map(message::withGroup).orElse(message);
    }
    if (own.tenant().isEmpty()) {
      message = template.tenant().map(message::withTenant).orElse(message);
    }
    if (own.dedupKey().isEmpty()) {
      message = template.dedupKey().map(message::withDedupKey).orElse(message);
    }
    if (own.expireAfter().isEmpty()) {
      message = template.expireAfter().map(message::withExpireAfter).orElse(message);
    }
    if (!isTimed(own)) {
      message = template.delay().map(message::withDelay).orElse(message);
      message = template.runAt().map(message::withRunAt).orElse(message);
    }
    refuseWhatTheQueueLacks(message, fifo, hasFormat2);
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

  private static void refuseWhatTheQueueLacks(Message message, boolean fifo, boolean hasFormat2) {
    boolean prioritised = message.priority() != Message.DEFAULT_PRIORITY;
    if (fifo && prioritised) {
      throw new IllegalArgumentException(
          "the queue is FIFO, so a message keeps its place and cannot have a priority");
    }
    if (!hasFormat2 && (prioritised || message.tenant().isPresent())) {
      throw new IllegalArgumentException(
          "the queue has format 1, and a tenant or a priority needs format 2. See 'okuri upgrade --help'");
    }
    if (!hasFormat2 && message.expireAfter().isPresent()) {
      throw new IllegalArgumentException(
          "the queue has format 1, and an expiry needs format 2. See 'okuri upgrade --help'");
    }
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
