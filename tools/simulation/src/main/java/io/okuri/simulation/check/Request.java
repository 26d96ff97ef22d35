package io.okuri.simulation.check;

import java.io.Serializable;
import java.time.Duration;
import java.util.List;
import org.jspecify.annotations.Nullable;

/** What a client asked for. */
public sealed interface Request extends Serializable {
  /**
   * A send.
   *
   * @param label unique to this call, and the start of the body
   * @param digest of the body, the attributes, the tenant and the priority
   * @param delay the least time for which the message is to be hidden
   * @param expireAfter its own expiry, if it has one
   */
  record Send(
      String label,
      int digest,
      @Nullable String group,
      @Nullable String tenant,
      @Nullable String key,
      Duration delay,
      @Nullable Duration expireAfter)
      implements Request {}

  /** A call about one message, by its id. */
  record ById(Action action, String label) implements Request {
    /** What is asked for. */
    public enum Action {
      STATUS,
      CANCEL,
      RETRY
    }
  }

  /** Under SQS's rules it may take a FIFO group's oldest messages while later ones are held. */
  record Receive(Duration visibility, boolean sqsRules) implements Request {
    public Receive(Duration visibility) {
      this(visibility, false);
    }
  }

  /** An ack, or a nack or an extension for some time. */
  record Settle(Verdict verdict, Duration time, List<String> receipts) implements Request {}

  /** A worker, from its start to its stop. Its claims and settlements are out of sight. */
  record Work() implements Request {}

  /**
   * One message's stay in a handler.
   *
   * @param worker the call that is its worker
   * @param batch shared by the messages of one call of the handler
   */
  record Job(long worker, long batch, DeliveredMessage message) implements Request {}

  /** An operator stops deliveries for some time. */
  record HoldBack(Duration time) implements Request {}

  /** What else an operator does. */
  enum Admin implements Request {
    PAUSE,
    RESUME,
    PURGE,
    /** It counts as a {@link #PURGE} too. */
    PURGE_WITH_KEYS,
    DELETE,
    REDRIVE,
    UPGRADE,
    /** Anything that should make no difference to which messages there are. */
    OTHER
  }
}
