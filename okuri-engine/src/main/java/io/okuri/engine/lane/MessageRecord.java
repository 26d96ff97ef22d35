package io.okuri.engine.lane;

import io.okuri.DeadLetter;
import io.okuri.engine.value.Bytes;
import io.okuri.engine.value.JobKey;
import java.time.Instant;
import java.util.Map;
import java.util.Optional;
import java.util.UUID;

/**
 * A message's record, decoded.
 *
 * @param moves how often it has gone from one queue to another
 */
public record MessageRecord(
    UUID id,
    Instant sentAt,
    Map<String, String> attributes,
    Optional<String> group,
    Optional<String> tenant,
    int priority,
    long moves,
    Optional<DeadLetter> deadLetter,
    Bytes body) {
  public JobKey key() {
    return new JobKey(id, moves);
  }

  /** The copy that arrives in the next queue. */
  public MessageRecord moved(Optional<DeadLetter> why) {
    return new MessageRecord(id, sentAt, attributes, group, tenant, priority, moves + 1, why, body);
  }

  /**
   * As a salvage restores it. This copy may have moved on before, and its target would take a
   * second move with the same count for a repeat. So the count leaps past any that real moves
   * reach.
   */
  public MessageRecord salvaged() {
    return new MessageRecord(
        id, sentAt, attributes, group, tenant, priority, moves + (1 << 20), deadLetter, body);
  }
}
