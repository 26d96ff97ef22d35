package io.okuri.jdbc;

import io.okuri.Message;
import io.okuri.QueuedMessage;
import java.nio.ByteBuffer;
import java.time.Duration;
import java.time.Instant;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.TreeMap;
import java.util.UUID;
import java.util.stream.Stream;
import java.util.zip.CRC32C;
import org.jspecify.annotations.Nullable;

/**
 * A row as the table has it. An operator may have edited it, so it need not make a valid message.
 *
 * @param attributes names and values, in turn
 * @param age the time from its enqueue until it was read, by the database's clock
 */
@SuppressWarnings("ArrayRecordComponent") // Never compared, and a body is too large to copy idly.
record OutboxRow(
    long seq,
    UUID id,
    @Nullable String group,
    byte[] body,
    List<String> attributes,
    @Nullable Duration delay,
    @Nullable Instant runAt,
    Duration age,
    int failures) {
  static final String BODY_ATTRIBUTE = "okuri.outbox.body";

  /** These three are stored among the attributes, so that the table needs no more columns. */
  private static final String TENANT = "okuri.outbox.tenant";

  private static final String PRIORITY = "okuri.outbox.priority";
  private static final String EXPIRE_AFTER = "okuri.outbox.expireAfterMillis";

  private static final Duration SHORTEST_EXPIRY = Duration.ofMillis(1);

  /** The value of the column {@code attributes}. */
  static List<String> attributesOf(Message message) {
    Map<String, String> attributes = new TreeMap<>(message.attributes());
    message.tenant().ifPresent(tenant -> attributes.put(TENANT, tenant));
    if (message.priority() != Message.DEFAULT_PRIORITY) {
      attributes.put(PRIORITY, Integer.toString(message.priority()));
    }
    message
        .expireAfter()
        .ifPresent(time -> attributes.put(EXPIRE_AFTER, Long.toString(time.toMillis())));
    return attributes.entrySet().stream()
        .flatMap(e -> Stream.of(e.getKey(), e.getValue()))
        .toList();
  }

  /** Gives a message its row's id: as a key for the queue, and as an attribute for an inbox. */
  static Message identify(Message message, UUID id) {
    return message
        .withDedupKey(id.toString())
        .withAttributes(
            Map.of(
                Outbox.ID_ATTRIBUTE,
                id.toString(),
                BODY_ATTRIBUTE,
                checksum(message.bodyBuffer())));
  }

  /**
   * Whether a message has another's attributes, as when a handler passes its own on to new ones.
   */
  static boolean hasBorrowedId(QueuedMessage message) {
    String checksum = message.attributes().get(BODY_ATTRIBUTE);
    return checksum != null && !checksum.equals(checksum(ByteBuffer.wrap(message.body())));
  }

  private static String checksum(ByteBuffer body) {
    CRC32C checksum = new CRC32C();
    checksum.update(body);
    return Long.toHexString(checksum.getValue());
  }

  Message toMessage() {
    if (attributes.size() % 2 != 0 || attributes.contains(null)) {
      throw new IllegalArgumentException("the attributes are not pairs of a name and a value");
    }
    Map<String, String> pairs = new HashMap<>();
    for (int i = 0; i < attributes.size(); i += 2) {
      pairs.put(attributes.get(i), attributes.get(i + 1));
    }
    String tenant = pairs.remove(TENANT);
    String priority = pairs.remove(PRIORITY);
    String expireAfter = pairs.remove(EXPIRE_AFTER);
    Message message = Message.of(body).withAttributes(pairs);
    if (tenant != null) {
      message = message.withTenant(tenant);
    }
    if (priority != null) {
      message = message.withPriority(Integer.parseInt(priority));
    }
    if (expireAfter != null) {
      message = message.withExpireAfter(leftOf(Duration.ofMillis(Long.parseLong(expireAfter))));
    }
    if (group != null) {
      message = message.withGroup(group);
    }
    if (delay != null) {
      message = message.withDelay(delay);
    }
    if (runAt != null) {
      message = message.withRunAt(runAt);
    }
    // Only a message's own id has this version. Any other row's is random.
    return identify(id.version() == 7 ? message.withId(id) : message, id);
  }

  /**
   * An expiry counts from the enqueue, so that an outage of the relays does not prolong it. A row
   * whose time is up is still sent, so that its queue dead-letters or drops it like any other. The
   * queue would refuse one that expires before it is due, so that expires just afterwards.
   */
  private Duration leftOf(Duration expiry) {
    Duration left = age.isNegative() ? expiry : expiry.minus(age);
    Duration least = delay == null ? SHORTEST_EXPIRY : delay.plus(SHORTEST_EXPIRY);
    return left.compareTo(least) < 0 ? least : left;
  }
}
