package io.okuri;

/** Where a message stands in its queue. */
public enum MessageState {
  /** It waits for a receiver, perhaps behind others of its FIFO group. */
  READY,
  /** It is not due yet, and has spent no attempt. */
  DELAYED,
  /** An attempt has failed, and the next is not due yet. */
  RETRYING,
  /** It is claimed, or is on its way to another queue. */
  IN_FLIGHT
}
