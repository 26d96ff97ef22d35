package io.okuri.engine.format;

import io.okuri.Message;
import io.okuri.engine.model.Bytes;
import io.okuri.engine.model.Letter;
import java.nio.ByteBuffer;
import java.time.Instant;
import java.util.UUID;

/** One message's record within a segment. */
public final class RecordCodec {
  private static final int USUAL_HEADER_SIZE = 32;

  private RecordCodec() {}

  public static Bytes encode(UUID id, Instant sentAt, Message message) {
    ByteBuffer body = message.body();
    Out header = new Out(USUAL_HEADER_SIZE);
    header.uuid(id);
    header.instant(sentAt);
    header.texts(message.attributes());
    Out out = new Out(header.bytes().length() + body.remaining());
    out.raw(header.bytes().buffer());
    out.raw(body);
    return out.bytes();
  }

  public static Letter decode(String key, Bytes record) {
    In in = new In(key, record);
    return new Letter(in.uuid(), in.instant(), in.texts(), in.rest());
  }
}
