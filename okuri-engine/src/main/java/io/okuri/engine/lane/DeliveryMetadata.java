package io.okuri.engine.lane;

import io.okuri.engine.value.TimeWindow;
import java.time.Instant;

/**
 * What a segment's index says of a message: all that is needed to decide whether to deliver it.
 *
 * @param attempts how often it had been delivered when it was written here
 * @param hidden when it is not due
 * @param group the hash of its group in a FIFO queue, and of its tenant in any other, or {@link
 *     #NO_GROUP}
 */
public record DeliveryMetadata(int attempts, TimeWindow hidden, long group, JobDetails job) {
  public static final long NO_GROUP = 0;
  public static final DeliveryMetadata PLAIN = new DeliveryMetadata(0, TimeWindow.NEVER, NO_GROUP);

  public DeliveryMetadata(int attempts, TimeWindow hidden, long group) {
    this(attempts, hidden, group, JobDetails.NONE);
  }

  public boolean isExpiredAt(Instant now) {
    return attempts == 0 && job.expiresAt() <= now.toEpochMilli();
  }
}
