package io.okuri.sqs;

import io.okuri.QueueName;

/** A request that has been admitted and parsed. */
record Call(Fields input, Addresses addresses, Client client) {
  /**
   * What a receive needs of the connection, so as to hand messages only to someone who is there.
   */
  interface Client {
    /** Runs {@code gone} if the client hangs up before the reply. */
    void watch(Runnable gone);

    /** Looks now. */
    boolean hasGone();

    /** Takes room for this many more bytes of messages or names, if the gateway has any. */
    boolean reserve(long bytes);

    /** Runs {@code undo} if the reply cannot be written. */
    void ifUndelivered(Runnable undo);
  }

  QueueName queue() {
    return Addresses.inUrl(input.text("QueueUrl"));
  }
}
