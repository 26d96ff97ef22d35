package io.okuri.sqs.mapping;

import static java.nio.charset.StandardCharsets.UTF_8;

import io.okuri.Message;
import io.okuri.sqs.protocol.Fields;
import io.okuri.sqs.protocol.Json;
import io.okuri.sqs.protocol.Protocol;
import io.okuri.sqs.protocol.SqsError;
import io.okuri.sqs.protocol.SqsErrorException;
import io.okuri.sqs.protocol.SqsText;
import io.okuri.sqs.util.Digests;
import java.io.ByteArrayOutputStream;
import java.nio.ByteBuffer;
import java.util.HashMap;
import java.util.LinkedHashMap;
import java.util.Map;
import java.util.SortedMap;
import java.util.TreeMap;
import java.util.function.Predicate;
import java.util.regex.Pattern;

/**
 * A message's typed attributes, and how they are kept among okuri's, which are text.
 *
 * <p>Each keeps its name and value. What SQS has besides goes under names that start with {@code
 * AWS.}, which SQS lets no sender use.
 */
record MessageAttributes(SortedMap<String, MessageAttribute> byName) {
  static final String TRACE = "AWSTraceHeader";
  static final String GROUP = "MessageGroupId";
  static final String DEDUP_ID = "MessageDeduplicationId";

  private static final String OURS = "AWS.SQS.";
  private static final String TYPES = OURS + "Types";
  private static final int MAX_COUNT = 10;
  private static final Pattern NAME =
      Pattern.compile(
          "(?!(?i:aws|amazon)\\.|\\.)(?=.{1,256}$)(?!.*\\.\\.)[\\p{L}\\p{M}\\p{Nd}_.-]+(?<!\\.)");

  /** The attributes that a sender gave. */
  static MessageAttributes parse(Fields fields) {
    if (fields.names().size() > MAX_COUNT) {
      throw SqsError.INVALID_PARAMETER.because("A message may have 10 attributes at most.");
    }
    SortedMap<String, MessageAttribute> byName = new TreeMap<>();
    for (String name : fields.names()) {
      if (!NAME.matcher(name).matches()
          || name.getBytes(UTF_8).length > Message.MAX_ATTRIBUTE_NAME_BYTES) {
        throw MessageAttribute.invalid(
            name,
            "must be named with up to 256 bytes of letters, digits, hyphens, underscores and single inner dots, and not start with AWS. or Amazon");
      }
      byName.put(name, MessageAttribute.parse(name, fields.object(name)));
    }
    return new MessageAttributes(byName);
  }

  /** The attributes of a stored message that a receiver wants. */
  static MessageAttributes stored(
      Map<String, String> stored, Predicate<String> wanted, Protocol protocol) {
    Map<String, String> types = typesIn(stored);
    SortedMap<String, MessageAttribute> byName = new TreeMap<>();
    stored.forEach(
        (name, value) -> {
          if (!name.startsWith(OURS) && wanted.test(name)) {
            byName.put(
                protocol.carries(name) ? name : SqsText.madeAllowed(name),
                protocol.carries(value)
                    ? MessageAttribute.stored(
                        types.getOrDefault(name, MessageAttribute.STRING), value)
                    : MessageAttribute.binary(value.getBytes(UTF_8)));
          }
        });
    return new MessageAttributes(byName);
  }

  /** The name under which one of SQS's system attributes is stored. */
  static String holding(String systemAttribute) {
    return OURS + systemAttribute;
  }

  boolean isEmpty() {
    return byName.isEmpty();
  }

  Map<String, String> toStored() {
    Map<String, String> stored = new HashMap<>();
    Map<String, String> types = new TreeMap<>();
    byName.forEach(
        (name, attribute) -> {
          stored.put(name, attribute.value());
          if (!attribute.type().equals(MessageAttribute.STRING)) {
            types.put(name, attribute.type());
          }
        });
    if (!types.isEmpty()) {
      stored.put(TYPES, Json.text(types));
    }
    return stored;
  }

  Map<String, Object> toJson() {
    Map<String, Object> json = new LinkedHashMap<>();
    byName.forEach((name, attribute) -> json.put(name, attribute.toJson()));
    return json;
  }

  /** What they add to a message's size, as SQS counts. */
  int size() {
    return byName.entrySet().stream()
        .mapToInt(
            e ->
                (e.getKey() + e.getValue().type()).getBytes(UTF_8).length
                    + e.getValue().bytes().length)
        .sum();
  }

  /** The digest that SDKs check: of each name, type and value, in order of name. */
  String md5() {
    ByteArrayOutputStream encoded = new ByteArrayOutputStream();
    byName.forEach(
        (name, attribute) -> {
          writeCounted(name.getBytes(UTF_8), encoded);
          writeCounted(attribute.type().getBytes(UTF_8), encoded);
          encoded.write(attribute.isBinary() ? 2 : 1);
          writeCounted(attribute.bytes(), encoded);
        });
    return Digests.md5(encoded.toByteArray());
  }

  private static void writeCounted(byte[] bytes, ByteArrayOutputStream out) {
    out.writeBytes(ByteBuffer.allocate(Integer.BYTES).putInt(bytes.length).array());
    out.writeBytes(bytes);
  }

  /** A Java sender may have put anything there, and must not make the message undeliverable. */
  private static Map<String, String> typesIn(Map<String, String> stored) {
    String json = stored.get(TYPES);
    try {
      return json == null ? Map.of() : Json.parse(json.getBytes(UTF_8)).asTextMap();
    } catch (SqsErrorException notOurs) {
      return Map.of();
    }
  }
}
