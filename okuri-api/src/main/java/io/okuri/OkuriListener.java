package io.okuri;

import static java.util.Objects.requireNonNull;

import java.time.Duration;

/**
 * Hears of what a node does and meets, for logs and metrics. Every method does nothing by default.
 * They are called on a thread of the node's that does nothing else, and should be quick: when about
 * 32 MiB of events are waiting, later ones are dropped and counted in the log. What they throw is
 * logged and otherwise ignored.
 */
public interface OkuriListener {
  /** The kinds of request to a store, as providers bill them. */
  enum Request {
    /** A read: whole, conditional or by range. */
    GET,
    /** A create or a replace. */
    PUT,
    /** A delete of one or more keys. */
    DELETE,
    /** A page of a listing. */
    LIST
  }

  /**
   * Something went wrong that did not fail a call: a {@link DamagedObjectException} for messages
   * that a receive had to pass over, say. The fault is logged too.
   */
  default void onFault(QueueName queue, OkuriException fault) {}

  /**
   * A worker's handler failed. The log has the message's id, and the classes and frames of the
   * failure and its causes. It leaves out their text, which may quote the body.
   */
  default void onHandlerFailure(QueueName queue, QueuedMessage message, Throwable failure) {}

  /** A worker found that messages that it held had been claimed again or purged. */
  default void onLeaseLost(QueueName queue, int messages) {}

  /** This node has moved messages from a queue to its dead-letter queue. */
  default void onDeadLetters(QueueName queue, int messages) {}

  /** This node's attempt to commit has won, or has lost a race and will be made again. */
  default void onCommit(QueueName queue, boolean won) {}

  /** The coordinator has committed a batch of this node's sends and settlements. */
  default void onPeerForward(QueueName queue) {}

  /**
   * This node has {@linkplain OkuriOptions#withPeers peers}, yet has made a commit of its own for
   * its sends or settlements.
   */
  default void onPeerFallback(QueueName queue) {}

  /**
   * This node has begun to use another coordinator, or has become it.
   *
   * @param address where the coordinator listens, as {@code HOST:PORT}
   */
  default void onCoordinatorChange(String address, boolean thisNode) {}

  /**
   * This node cannot use a coordinator, and writes to the bucket directly. The fault is logged too.
   */
  default void onPeerFault(OkuriException fault) {}

  /**
   * A call of the store has ended.
   *
   * @param failed whether it threw, or left a write's outcome unknown. A refusal is no failure
   */
  default void onRequest(Request kind, Duration took, boolean failed) {}

  /** A listener that tells this one of each event and then, even if this one throws, the next. */
  default OkuriListener andThen(OkuriListener next) {
    return new ListenerPair(this, requireNonNull(next));
  }
}
