package io.okuri;

/** A message that this caller has claimed. It is offered again unless it is acked in time. */
public interface Delivery extends QueuedMessage {
  /** What acks, nacks or extends this delivery. */
  Receipt receipt();
}
