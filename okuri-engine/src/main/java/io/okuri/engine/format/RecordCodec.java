package io.okuri.engine.format;

import io.okuri.DeadLetter;
import io.okuri.Message;
import io.okuri.engine.model.Bytes;
import io.okuri.engine.model.Letter;
import java.nio.ByteBuffer;
import java.time.Instant;
import java.util.Optional;
import java.util.UUID;

/** One message's record within a segment. */
public final class RecordCodec {
  private static final int USUAL_HEADER_SIZE = 32;
  private static final int HAS_GROUP = 1;
  private static final int HAS_MOVES = 2;
  private static final int HAS_DEATH = 4;

  private RecordCodec() {}

  public static Bytes encode(UUID id, Instant sentAt, Message message) {
    Bytes noBody = Bytes.wrap(new byte[0]);
    return encode(
        new Letter(id, sentAt, message.attributes(), message.group(), 0, Optional.empty(), noBody),
        message.bodyBuffer());
  }

  public static Bytes encode(Letter letter) {
    return encode(letter, letter.body().buffer());
  }

  public static Letter decode(String key, Bytes record) {
    In in = new In(key, record);
    int flags = in.atMost(HAS_GROUP | HAS_MOVES | HAS_DEATH);
    return new Letter(
        in.uuid(),
        in.instant(),
        in.texts(),
        (flags & HAS_GROUP) != 0 ? Optional.of(in.text()) : Optional.empty(),
        (flags & HAS_MOVES) != 0 ? in.varint() : 0,
        (flags & HAS_DEATH) != 0
            ? Optional.of(new DeadLetter(in.queueName(), in.atMost(Integer.MAX_VALUE), in.text()))
            : Optional.empty(),
        in.rest());
  }

  private static Bytes encode(Letter letter, ByteBuffer body) {
    Out header = new Out(USUAL_HEADER_SIZE);
    header.u8(
        (letter.group().isPresent() ? HAS_GROUP : 0)
            | (letter.moves() > 0 ? HAS_MOVES : 0)
            | (letter.death().isPresent() ? HAS_DEATH : 0));
    header.uuid(letter.id());
    header.instant(letter.sentAt());
    header.texts(letter.attributes());
    letter.group().ifPresent(header::text);
    if (letter.moves() > 0) {
      header.varint(letter.moves());
    }
    letter.death().ifPresent(death -> write(header, death));
    Out out = new Out(header.bytes().length() + body.remaining());
    out.raw(header.bytes().buffer());
    out.raw(body);
    return out.bytes();
  }

  private static void write(Out out, DeadLetter death) {
    out.text(death.source().value());
    out.varint(death.attempts());
    out.text(death.error());
  }
}
