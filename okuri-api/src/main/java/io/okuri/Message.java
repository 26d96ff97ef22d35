package io.okuri;

import static java.nio.charset.StandardCharsets.UTF_8;

import java.nio.ByteBuffer;
import java.util.Collections;
import java.util.Map;
import java.util.TreeMap;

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

  private final byte[] body;
  private final Map<String, String> attributes;

  private Message(byte[] body, Map<String, String> attributes) {
    this.body = body;
    this.attributes = attributes;
  }

  /** A message with a copy of these bytes, which may be none. */
  public static Message of(byte[] body) {
    return new Message(checked(body).clone(), Map.of());
  }

  /** A message with this text, in UTF-8. */
  public static Message of(String body) {
    return new Message(checked(Checks.utf8("the body", body)), Map.of());
  }

  /** This message with one attribute added or replaced. */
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
    return new Message(body, Collections.unmodifiableMap(all));
  }

  /** A read-only view of the body. */
  public ByteBuffer body() {
    return ByteBuffer.wrap(body).asReadOnlyBuffer();
  }

  /** The attributes, in order of name. */
  public Map<String, String> attributes() {
    return attributes;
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
