package io.okuri.simulation.check;

/** What a holder wants done with a message. */
public enum Verdict {
  ACK,
  /** Offer it again, whether or not that spends an attempt. */
  NACK,
  /** Make it a dead letter. */
  BURY,
  EXTEND
}
