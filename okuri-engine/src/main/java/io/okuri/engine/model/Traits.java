package io.okuri.engine.model;

/**
 * What a segment's index says of a message: all that is needed to decide whether to deliver it.
 *
 * @param attempts how often it had been delivered when it was written here
 * @param hidden when it is not due
 * @param group the hash of its FIFO group, or {@link #NO_GROUP}
 */
public record Traits(int attempts, Window hidden, long group) {
  public static final long NO_GROUP = 0;
  public static final Traits PLAIN = new Traits(0, Window.NEVER, NO_GROUP);
}
