package io.okuri.engine.shard;

import io.okuri.QueuedMessage;
import io.okuri.engine.format.RecordCodec;
import io.okuri.engine.model.Bytes;
import io.okuri.engine.model.Letter;
import io.okuri.engine.transition.Reading;
import java.time.Instant;
import java.util.Map;
import java.util.UUID;

/** A record, as applications see it. */
class StoredMessage implements QueuedMessage {
  private final Letter letter;
  private final int attempt;

  StoredMessage(Reading.Found found, int attempt) {
    // A copy, so that an application that keeps one message does not keep its whole segment.
    this.letter = RecordCodec.decode(found.key(), Bytes.wrap(found.parcel().record().copy()));
    this.attempt = attempt;
  }

  @Override
  public UUID id() {
    return letter.id();
  }

  @Override
  public byte[] body() {
    return letter.body().copy();
  }

  @Override
  public Map<String, String> attributes() {
    return letter.attributes();
  }

  @Override
  public Instant sentAt() {
    return letter.sentAt();
  }

  @Override
  public int attempt() {
    return attempt;
  }

  /** Leaves out the body and the attributes, which do not belong in a log. */
  @Override
  public String toString() {
    return "message " + id() + " (" + letter.body() + ", attempt " + attempt + ")";
  }
}
