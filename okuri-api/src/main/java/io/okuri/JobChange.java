package io.okuri;

import java.util.Optional;
import java.util.UUID;

/** What a cancel or a retry did to one message. */
public interface JobChange {
  /** The cases. */
  enum Outcome {
    /** It is cancelled, and will not be delivered from now on. */
    CANCELLED,
    /**
     * It was claimed, so it may be running. A worker drops it or signals its handler. If the
     * handler still returns, it has succeeded. Otherwise it is cancelled, and is not retried. If
     * the claim had already run out, it is cancelled at once, and a late ack is stale.
     */
    SIGNALLED,
    /** After a retry: it is ready now. */
    READY,
    /** After a retry: it is in flight, and was left alone. */
    IN_FLIGHT,
    /** After a retry: it waits out a FIFO queue's delay, and may not overtake its group. */
    DELAYED,
    /** As a dead letter or by a redrive, it has left for {@linkplain #target another queue}. */
    MOVED,
    /** It had already finished. */
    FINISHED,
    /** The queue has no such message that passes the filter, and no record of one. */
    NOT_FOUND
  }

  /** The message's id. */
  UUID id();

  /** Which case it was. */
  Outcome outcome();

  /** The queue that it was {@linkplain Outcome#MOVED moved} to. */
  Optional<QueueName> target();
}
