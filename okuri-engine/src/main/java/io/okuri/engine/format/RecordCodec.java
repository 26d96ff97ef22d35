package io.okuri.engine.format;

import io.okuri.DeadLetter;
import io.okuri.Message;
import io.okuri.engine.model.Bytes;
import io.okuri.engine.model.MessageRecord;
import java.nio.ByteBuffer;
import java.time.Instant;
import java.util.Optional;
import java.util.UUID;

/** One message's record within a segment. */
public final class RecordCodec {
  private static final int USUAL_HEADER_SIZE = 32;
  private static final int HAS_GROUP = 1;
  private static final int HAS_MOVES = 2;
  private static final int HAS_DEAD_LETTER = 4;

  private RecordCodec() {}

  public static Bytes encode(UUID id, Instant sentAt, Message message) {
    Bytes noBody = Bytes.wrap(new byte[0]);
    return encode(
        new MessageRecord(
            id, sentAt, message.attributes(), message.group(), 0, Optional.empty(), noBody),
        message.bodyBuffer());
  }

  public static Bytes encode(MessageRecord record) {
    return encode(record, record.body().buffer());
  }

  public static MessageRecord decode(String key, Bytes record) {
    ByteReader in = new ByteReader(key, record);
    int flags = in.atMost(HAS_GROUP | HAS_MOVES | HAS_DEAD_LETTER);
    return new MessageRecord(
        in.uuid(),
        in.instant(),
        in.texts(),
        (flags & HAS_GROUP) != 0 ? Optional.of(in.text()) : Optional.empty(),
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
    header.texts(record.attributes());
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
}
