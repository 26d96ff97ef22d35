package io.okuri;

import static java.nio.charset.StandardCharsets.UTF_8;
import static java.util.Objects.requireNonNull;

import java.nio.ByteBuffer;
import java.time.Duration;
import java.time.Instant;
import java.util.Collections;
import java.util.Map;
import java.util.Optional;
import java.util.TreeMap;
import java.util.UUID;
import java.util.function.Consumer;
import org.jspecify.annotations.Nullable;

/**
 * What to send: a body of bytes, with text attributes. Immutable.
 *
 * <pre>{@code
 * Message.of(json).withTenant("acme").withAttribute("type", "invoice")
 * }</pre>
 */
public final class Message {
  /** The most bytes in a body: 16 MiB. */
  public static final int MAX_BODY_BYTES = 16 << 20;

  /** The most attributes on a message. */
  public static final int MAX_ATTRIBUTES = 128;

  /** The most bytes of UTF-8 in an attribute's name. */
  public static final int MAX_ATTRIBUTE_NAME_BYTES = 256;

  /** The most bytes of UTF-8 in all of a message's attribute names and values: 64 KiB. */
  public static final int MAX_ATTRIBUTES_BYTES = 64 << 10;

  /** The most bytes of UTF-8 in a group, a tenant or a dedup key. */
  public static final int MAX_KEY_BYTES = 256;

  /** The priority of a message that was given none. */
  public static final int DEFAULT_PRIORITY = 3;

  /** The priority that goes last. Priority 1 goes first. */
  public static final int LOWEST_PRIORITY = 5;

  /** All but the body. Never changed once a message holds it, whose final field publishes it. */
  private static final class Header implements Cloneable {
    Map<String, String> attributes = Map.of();
    @Nullable String group;
    @Nullable String dedupKey;
    @Nullable String tenant;
    int priority = DEFAULT_PRIORITY;
    @Nullable Duration delay;
    @Nullable Instant runAt;
    @Nullable Duration expireAfter;
    @Nullable UUID id;

    void setTime(@Nullable Duration delay, @Nullable Instant runAt) {
      this.delay = delay;
      this.runAt = runAt;
    }

    Header copy() {
      try {
        return (Header) clone();
      } catch (CloneNotSupportedException e) {
        throw new AssertionError(e);
      }
    }
  }

  private static final Header PLAIN = new Header();

  /** The version of UUID that begins with its time. */
  private static final int TIME_ORDERED = 7;

  private final byte[] body;
  private final Header header;

  private Message(byte[] body, Header header) {
    this.body = body;
    this.header = header;
  }

  /** A message with a copy of these bytes, which may be none. */
  public static Message of(byte[] body) {
    return new Message(checked(body).clone(), PLAIN);
  }

  /** A message with this text, in UTF-8. */
  public static Message of(String body) {
    return new Message(checked(Checks.utf8("the body", body)), PLAIN);
  }

  /**
   * This message with one attribute added or replaced. Names that begin with {@code okuri.} or
   * {@code AWS.} are reserved: okuri's extensions give some a meaning, and may give others one.
   */
  public Message withAttribute(String name, String value) {
    return withAttributes(Map.of(name, value));
  }

  /** This message with these attributes added or replaced. */
  public Message withAttributes(Map<String, String> more) {
    Map<String, String> all = new TreeMap<>(header.attributes);
    all.putAll(more);
    Checks.within("the number of attributes", all.size(), 0, MAX_ATTRIBUTES);
    long bytes = 0;
    for (Map.Entry<String, String> attribute : all.entrySet()) {
      String name =
          Checks.text("an attribute's name", attribute.getKey(), MAX_ATTRIBUTE_NAME_BYTES);
      bytes += name.getBytes(UTF_8).length;
      bytes += Checks.utf8("an attribute's value", attribute.getValue()).length;
    }
    if (bytes > MAX_ATTRIBUTES_BYTES) {
      throw new IllegalArgumentException(
          "the attributes have " + bytes + " bytes, over the limit of 64 KiB");
    }
    return with(h -> h.attributes = Collections.unmodifiableMap(all));
  }

  /**
   * This message in a group, which a FIFO queue requires and any other refuses. A group's messages
   * are delivered in the order sent, to one holder at a time.
   */
  public Message withGroup(String group) {
    return with(h -> h.group = Checks.text("the group", group, MAX_KEY_BYTES));
  }

  /**
   * This message as one of a tenant's: a customer, say. Tenants take turns, so a tenant that floods
   * a queue delays only its own messages. A FIFO queue keeps the tenant, and takes turns between
   * groups. The queue must have {@linkplain QueueOptions#withFormat format 2}.
   */
  public Message withTenant(String tenant) {
    return with(h -> h.tenant = Checks.text("the tenant", tenant, MAX_KEY_BYTES));
  }

  /**
   * This message with a priority from 1, which goes first, to 5. The default is 3. Each priority
   * gets eight claims for each one of the next that has messages, so none starves. Any but the
   * default needs {@linkplain QueueOptions#withFormat format 2}, and is refused by a FIFO queue.
   */
  public Message withPriority(int priority) {
    Checks.within("the priority", priority, 1, LOWEST_PRIORITY);
    return with(h -> h.priority = priority);
  }

  /**
   * This message with a key that the queue accepts once in its {@linkplain
   * QueueOptions#withDedupWindow dedup window}, which makes it safe to send again after any
   * failure. In a FIFO queue with several shards, each group has keys of its own.
   */
  public Message withDedupKey(String key) {
    return with(h -> h.dedupKey = Checks.text("the dedup key", key, MAX_KEY_BYTES));
  }

  /**
   * This message, ready only when {@code delay} has passed since the send. It replaces the queue's
   * delay and any run-at time. A FIFO queue refuses it.
   */
  public Message withDelay(Duration delay) {
    return with(h -> h.setTime(Checks.delay(delay), null));
  }

  /** As {@link #withDelay}, up to a time by the receivers' clocks. A past time is ready at once. */
  public Message withRunAt(Instant time) {
    return with(h -> h.setTime(null, requireNonNull(time)));
  }

  /**
   * This message, which expires if no attempt has started within {@code time} of the send. That
   * must be longer than its own delay. It then becomes a dead letter, or is {@linkplain
   * QueueOptions#withDropExpired dropped}. It replaces the queue's default, and needs {@linkplain
   * QueueOptions#withFormat format 2}.
   */
  public Message withExpireAfter(Duration time) {
    return with(h -> h.expireAfter = Checks.expiry(time));
  }

  /** A copy of the body. */
  public byte[] body() {
    return body.clone();
  }

  /** The body as UTF-8 text, with U+FFFD for any bytes that are not. */
  public String text() {
    return new String(body, UTF_8);
  }

  /** A read-only view of the body, which copies nothing. */
  public ByteBuffer bodyBuffer() {
    return ByteBuffer.wrap(body).asReadOnlyBuffer();
  }

  /** The attributes, in order of name. */
  public Map<String, String> attributes() {
    return header.attributes;
  }

  /** See {@link #withGroup}. */
  public Optional<String> group() {
    return Optional.ofNullable(header.group);
  }

  /** See {@link #withTenant}. */
  public Optional<String> tenant() {
    return Optional.ofNullable(header.tenant);
  }

  /** See {@link #withPriority}. */
  public int priority() {
    return header.priority;
  }

  /** See {@link #withDedupKey}. */
  public Optional<String> dedupKey() {
    return Optional.ofNullable(header.dedupKey);
  }

  /** See {@link #withDelay}. */
  public Optional<Duration> delay() {
    return Optional.ofNullable(header.delay);
  }

  /** See {@link #withRunAt}. */
  public Optional<Instant> runAt() {
    return Optional.ofNullable(header.runAt);
  }

  /** See {@link #withExpireAfter}. */
  public Optional<Duration> expireAfter() {
    return Optional.ofNullable(header.expireAfter);
  }

  /**
   * This message with the id that it is to have, for a caller that must know it before the send.
   * Never give two messages one id: a lookup finds only one, and only one may be dead-lettered.
   *
   * @param id a version 7 UUID of about the present time, as from {@link #newId}
   */
  public Message withId(UUID id) {
    if (id.version() != TIME_ORDERED) {
      throw new IllegalArgumentException("a message's id must be a version 7 UUID, not " + id);
    }
    return with(h -> h.id = id);
  }

  /** See {@link #withId}. */
  public Optional<UUID> id() {
    return Optional.ofNullable(header.id);
  }

  /** A new id for {@link #withId}. */
  public static UUID newId() {
    UUID random = UUID.randomUUID();
    long time = System.currentTimeMillis() << 16;
    return new UUID(
        time | (TIME_ORDERED << 12) | (random.getMostSignificantBits() & 0xFFF),
        random.getLeastSignificantBits());
  }

  /** Gives sizes only, so that a log never holds a body. */
  @Override
  public String toString() {
    return "Message[" + body.length + " bytes, " + header.attributes.size() + " attributes]";
  }

  private Message with(Consumer<Header> change) {
    Header changed = header.copy();
    change.accept(changed);
    return new Message(body, changed);
  }

  private static byte[] checked(byte[] body) {
    if (body.length > MAX_BODY_BYTES) {
      throw new IllegalArgumentException(
          "the body has " + body.length + " bytes, over the limit of 16 MiB");
    }
    return body;
  }
}
