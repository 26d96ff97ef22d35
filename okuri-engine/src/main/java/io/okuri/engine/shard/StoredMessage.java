package io.okuri.engine.shard;

import io.okuri.DeadLetter;
import io.okuri.QueuedMessage;
import io.okuri.engine.format.RecordCodec;
import io.okuri.engine.model.Bytes;
import io.okuri.engine.model.Letter;
import io.okuri.engine.model.Traits;
import io.okuri.engine.transition.Reading;
import java.time.Instant;
import java.util.Map;
import java.util.Optional;
import java.util.OptionalLong;
import java.util.UUID;

/** A record, as applications see it. */
public class StoredMessage implements QueuedMessage {
  private final Letter letter;
  private final OptionalLong sequence;
  private final int attempt;
  private final int size;

  StoredMessage(Reading.Found found, int attempt) {
    boolean fifo = found.parcel().traits().group() != Traits.NO_GROUP;
    // A copy, so that an application that keeps one message does not keep its whole segment.
    this.letter = RecordCodec.decode(found.key(), Bytes.wrap(found.parcel().record().copy()));
    this.sequence = fifo ? OptionalLong.of(found.position()) : OptionalLong.empty();
    this.attempt = attempt;
    this.size = found.parcel().record().length();
  }

  protected StoredMessage(StoredMessage same) {
    this.letter = same.letter;
    this.sequence = same.sequence;
    this.attempt = same.attempt;
    this.size = same.size;
  }

  /** Its bytes as stored, attributes included. */
  public int size() {
    return size;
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

  @Override
  public Optional<String> group() {
    return letter.group();
  }

  @Override
  public OptionalLong sequence() {
    return sequence;
  }

  @Override
  public Optional<DeadLetter> deadLetter() {
    return letter.death();
  }

  /** Leaves out the body and the attributes, which do not belong in a log. */
  @Override
  public String toString() {
    return "message " + id() + " (" + letter.body() + ", attempt " + attempt + ")";
  }
}
