package io.okuri.engine.model;

/**
 * What a segment's index says of a message: all that is needed to decide whether to deliver it.
 *
 * @param attempts how often it had been delivered when it was written here
 * @param hidden when it is not due
 * @param group the hash of its FIFO group, or {@link #NO_GROUP}
 */
public record DeliveryTerms(int attempts, TimeWindow hidden, long group) {
  public static final long NO_GROUP = 0;
  public static final DeliveryTerms PLAIN = new DeliveryTerms(0, TimeWindow.NEVER, NO_GROUP);
}
