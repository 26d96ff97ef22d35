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
import org.jspecify.annotations.Nullable;

/**
 * What to send: a body of bytes, with text attributes. Immutable.
 *
 * <pre>{@code
 * Message.of(json).withAttribute("tenant", "acme")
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

  /** The most bytes of UTF-8 in a group or a dedup key. */
  public static final int MAX_KEY_BYTES = 256;

  /** At most one of the two is set. */
  private record Timing(@Nullable Duration delay, @Nullable Instant runAt) {
    static final Timing OF_THE_QUEUE = new Timing(null, null);
  }

  private final byte[] body;
  private final Map<String, String> attributes;
  private final @Nullable String group;
  private final @Nullable String dedupKey;
  private final Timing timing;

  private Message(
      byte[] body,
      Map<String, String> attributes,
      @Nullable String group,
      @Nullable String dedupKey,
      Timing timing) {
    this.body = body;
    this.attributes = attributes;
    this.group = group;
    this.dedupKey = dedupKey;
    this.timing = timing;
  }

  /** A message with a copy of these bytes, which may be none. */
  public static Message of(byte[] body) {
    return new Message(checked(body).clone(), Map.of(), null, null, Timing.OF_THE_QUEUE);
  }

  /** A message with this text, in UTF-8. */
  public static Message of(String body) {
    return new Message(
        checked(Checks.utf8("the body", body)), Map.of(), null, null, Timing.OF_THE_QUEUE);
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
    Map<String, String> all = new TreeMap<>(attributes);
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
    return new Message(body, Collections.unmodifiableMap(all), group, dedupKey, timing);
  }

  /**
   * This message in a group, which a FIFO queue requires and any other refuses. A group's messages
   * are delivered in the order sent, to one holder at a time.
   */
  public Message withGroup(String group) {
    return new Message(
        body, attributes, Checks.text("the group", group, MAX_KEY_BYTES), dedupKey, timing);
  }

  /**
   * This message with a key that the queue accepts once in its {@linkplain
   * QueueOptions#withDedupWindow dedup window}, which makes it safe to send again after any
   * failure. In a FIFO queue with several shards, each group has keys of its own.
   */
  public Message withDedupKey(String key) {
    return new Message(
        body, attributes, group, Checks.text("the dedup key", key, MAX_KEY_BYTES), timing);
  }

  /**
   * This message, ready only when {@code delay} has passed since the send. It replaces the queue's
   * delay and any run-at time. A FIFO queue refuses it.
   */
  public Message withDelay(Duration delay) {
    return new Message(body, attributes, group, dedupKey, new Timing(Checks.delay(delay), null));
  }

  /** As {@link #withDelay}, up to a time by the receivers' clocks. A past time is ready at once. */
  public Message withRunAt(Instant time) {
    return new Message(body, attributes, group, dedupKey, new Timing(null, requireNonNull(time)));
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
    return attributes;
  }

  /** See {@link #withGroup}. */
  public Optional<String> group() {
    return Optional.ofNullable(group);
  }

  /** See {@link #withDedupKey}. */
  public Optional<String> dedupKey() {
    return Optional.ofNullable(dedupKey);
  }

  /** See {@link #withDelay}. */
  public Optional<Duration> delay() {
    return Optional.ofNullable(timing.delay());
  }

  /** See {@link #withRunAt}. */
  public Optional<Instant> runAt() {
    return Optional.ofNullable(timing.runAt());
  }

  /** Gives sizes only, so that a log never holds a body. */
  @Override
  public String toString() {
    return "Message[" + body.length + " bytes, " + attributes.size() + " attributes]";
  }

  private static byte[] checked(byte[] body) {
    if (body.length > MAX_BODY_BYTES) {
      throw new IllegalArgumentException(
          "the body has " + body.length + " bytes, over the limit of 16 MiB");
    }
    return body;
  }
}
