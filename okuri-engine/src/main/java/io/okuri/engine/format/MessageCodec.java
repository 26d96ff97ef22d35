package io.okuri.engine.format;

import io.okuri.DeadLetter;
import io.okuri.Message;
import io.okuri.engine.lane.MessageRecord;
import io.okuri.engine.value.Bytes;
import java.nio.ByteBuffer;
import java.time.Instant;
import java.util.Collections;
import java.util.Map;
import java.util.Optional;
import java.util.TreeMap;
import java.util.UUID;

/** One message's record within a segment. */
public final class MessageCodec {
  private static final int USUAL_HEADER_SIZE = 32;
  private static final int HAS_GROUP = 1;
  private static final int HAS_MOVES = 2;
  private static final int HAS_DEAD_LETTER = 4;

  // Stored as attributes, so that a move into a queue of format 1 loses neither.
  private static final String TENANT = "okuri.v2.tenant";
  private static final String PRIORITY = "okuri.v2.priority";

  private MessageCodec() {}

  public static Bytes encode(UUID id, Instant sentAt, Message message) {
    Bytes noBody = Bytes.wrap(new byte[0]);
    return encode(
        new MessageRecord(
            id,
            sentAt,
            message.attributes(),
            message.group(),
            message.tenant(),
            message.priority(),
            0,
            Optional.empty(),
            noBody),
        message.bodyBuffer());
  }

  public static Bytes encode(MessageRecord record) {
    return encode(record, record.body().buffer());
  }

  public static MessageRecord decode(String key, Bytes record) {
    ByteReader in = new ByteReader(key, record);
    int flags = in.atMost(HAS_GROUP | HAS_MOVES | HAS_DEAD_LETTER);
    UUID id = in.uuid();
    Instant sentAt = in.instant();
    Map<String, String> attributes = in.texts();
    Optional<String> tenant = Optional.ofNullable(attributes.get(TENANT));
    Optional<String> priority =
        Optional.ofNullable(attributes.get(PRIORITY)).filter(text -> text.matches("[1-5]"));
    if (tenant.isPresent() || priority.isPresent()) {
      Map<String, String> users = new TreeMap<>(attributes);
      users.remove(TENANT);
      priority.ifPresent(text -> users.remove(PRIORITY));
      attributes = Collections.unmodifiableMap(users);
    }
    return new MessageRecord(
        id,
        sentAt,
        attributes,
        (flags & HAS_GROUP) != 0 ? Optional.of(in.text()) : Optional.empty(),
        tenant,
        priority.map(Integer::parseInt).orElse(Message.DEFAULT_PRIORITY),
        (flags & HAS_MOVES) != 0 ? in.varint() : 0,
        (flags & HAS_DEAD_LETTER) != 0
            ? Optional.of(new DeadLetter(in.queueName(), in.atMost(Integer.MAX_VALUE), in.text()))
            : Optional.empty(),
        in.rest());
  }

  private static Bytes encode(MessageRecord record, ByteBuffer body) {
    ByteWriter header = new ByteWriter(USUAL_HEADER_SIZE);
    header.u8(
        (record.group().isPresent() ? HAS_GROUP : 0)
            | (record.moves() > 0 ? HAS_MOVES : 0)
            | (record.deadLetter().isPresent() ? HAS_DEAD_LETTER : 0));
    header.uuid(record.id());
    header.instant(record.sentAt());
    header.texts(storedAttributes(record));
    record.group().ifPresent(header::text);
    if (record.moves() > 0) {
      header.varint(record.moves());
    }
    record.deadLetter().ifPresent(deadLetter -> write(header, deadLetter));
    ByteWriter out = new ByteWriter(header.bytes().length() + body.remaining());
    out.raw(header.bytes().buffer());
    out.raw(body);
    return out.bytes();
  }

  private static void write(ByteWriter out, DeadLetter deadLetter) {
    out.text(deadLetter.source().value());
    out.varint(deadLetter.attempts());
    out.text(deadLetter.error());
  }

  private static Map<String, String> storedAttributes(MessageRecord record) {
    boolean hasPriority = record.priority() != Message.DEFAULT_PRIORITY;
    if (record.tenant().isEmpty() && !hasPriority) {
      return record.attributes();
    }
    Map<String, String> all = new TreeMap<>(record.attributes());
    record.tenant().ifPresent(tenant -> all.put(TENANT, tenant));
    if (hasPriority) {
      all.put(PRIORITY, Integer.toString(record.priority()));
    }
    return all;
  }
}
