package io.okuri;

import static java.nio.charset.StandardCharsets.UTF_8;

import java.time.Instant;
import java.time.format.DateTimeParseException;
import java.util.Map;
import java.util.Optional;
import java.util.OptionalLong;
import java.util.UUID;

/** A message as its queue holds it. */
public interface QueuedMessage {
  /** The id that its send returned. */
  UUID id();

  /** A copy of the body. */
  byte[] body();

  /** The body as UTF-8 text, with U+FFFD for any bytes that are not. */
  default String text() {
    return new String(body(), UTF_8);
  }

  /** The attributes, in order of name. */
  Map<String, String> attributes();

  /** When it was sent, by the sender's clock. */
  Instant sentAt();

  /** How many times it has been delivered: 1 in its first {@link Delivery}, and 0 before that. */
  int attempt();

  /** The group that it was sent with. It keeps this in a dead-letter queue too. */
  Optional<String> group();

  /**
   * The {@linkplain Message#withTenant tenant} that it was sent with, which it keeps in any queue.
   */
  default Optional<String> tenant() {
    return Optional.empty();
  }

  /**
   * The {@linkplain Message#withPriority priority} that it was sent with, which it keeps in any
   * queue.
   */
  default int priority() {
    return Message.DEFAULT_PRIORITY;
  }

  /** In a FIFO queue, a number that is greater than those of its group's earlier messages. */
  OptionalLong sequence();

  /** How it came to be here, if it failed in another queue. */
  Optional<DeadLetter> deadLetter();

  /** Where it stood when it was peeked at. A message that was delivered is in flight. */
  default MessageState state() {
    return MessageState.IN_FLIGHT;
  }

  /** In a peek, when its delay or its wait for a retry ends or ended, if it has had one. */
  default Optional<Instant> dueAt() {
    return Optional.empty();
  }

  /** In a peek, when it {@linkplain Message#withExpireAfter expires}, unless it has started. */
  default Optional<Instant> expiresAt() {
    return Optional.empty();
  }

  /**
   * In a peek, why its last attempt failed. Only a queue of format 2 remembers that before a
   * message is a dead letter, and when thousands fail at once it may forget.
   */
  default Optional<String> lastError() {
    return Optional.empty();
  }

  /** When it was due, if a {@linkplain Schedules schedule} sent it. */
  default Optional<Instant> scheduledFor() {
    try {
      return Optional.ofNullable(attributes().get(Schedule.SCHEDULED_FOR_ATTRIBUTE))
          .map(Instant::parse);
    } catch (DateTimeParseException setByHand) {
      return Optional.empty();
    }
  }
}
