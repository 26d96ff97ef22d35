package io.okuri;

/** What became of one receipt in a batch. */
public enum Settlement {
  /** The ack, nack or extension is durable. */
  APPLIED,
  /** Nothing changed: the message has been settled, purged or claimed again. */
  STALE
}
