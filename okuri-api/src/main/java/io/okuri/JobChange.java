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
     * handler still returns, it has succeeded. Otherwise it is cancelled, and is not retried.
     */
    SIGNALLED,
    /** After a retry: it is ready now. */
    READY,
    /** After a retry: it is in flight, and was left alone. */
    IN_FLIGHT,
    /** After a retry: it waits out a FIFO queue's delay, and may not overtake its group. */
    DELAYED,
    /** It is on its way to the {@linkplain #target other queue}, or is there. Ask that. */
    MOVED,
    /** It had already finished. */
    FINISHED,
    /** The queue has no such message, and no record of one. */
    NOT_FOUND
  }

  /** The message's id. */
  UUID id();

  /** Which case it was. */
  Outcome outcome();

  /** The queue that it was {@linkplain Outcome#MOVED moved} to, or that has its dead letter. */
  Optional<QueueName> target();
}
