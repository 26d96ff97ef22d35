package io.okuri.engine.read;

import io.okuri.DeadLetter;
import io.okuri.QueuedMessage;
import io.okuri.engine.format.MessageCodec;
import io.okuri.engine.lane.MessageRecord;
import io.okuri.engine.lane.Ordering;
import io.okuri.engine.value.Bytes;
import java.time.Instant;
import java.util.Map;
import java.util.Optional;
import java.util.OptionalLong;
import java.util.UUID;

/** A record, as applications see it. */
public class MessageView implements QueuedMessage {
  private final MessageRecord record;
  private final OptionalLong sequence;
  private final int attempt;
  private final int size;

  public MessageView(RecordReadResult.Found found, int attempt, Ordering ordering) {
    // A copy, so that an application that keeps one message does not keep its whole segment.
    this.record = MessageCodec.decode(found.key(), Bytes.wrap(found.encoded().record().copy()));
    this.sequence = ordering.sequenceAt(found.position());
    this.attempt = attempt;
    this.size = found.encoded().record().length();
  }

  protected MessageView(MessageView same) {
    this.record = same.record;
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
    return record.id();
  }

  @Override
  public byte[] body() {
    return record.body().copy();
  }

  @Override
  public Map<String, String> attributes() {
    return record.attributes();
  }

  @Override
  public Instant sentAt() {
    return record.sentAt();
  }

  @Override
  public int attempt() {
    return attempt;
  }

  @Override
  public Optional<String> group() {
    return record.group();
  }

  @Override
  public Optional<String> tenant() {
    return record.tenant();
  }

  @Override
  public int priority() {
    return record.priority();
  }

  @Override
  public OptionalLong sequence() {
    return sequence;
  }

  @Override
  public Optional<DeadLetter> deadLetter() {
    return record.deadLetter();
  }

  /** Leaves out the body and the attributes, which do not belong in a log. */
  @Override
  public String toString() {
    return "message " + id() + " (" + record.body() + ", attempt " + attempt + ")";
  }
}
