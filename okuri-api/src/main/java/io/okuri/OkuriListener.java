package io.okuri;

/**
 * Hears of what a node meets in the background, where there is no caller to tell. It is called on
 * the node's callback threads, perhaps on several at once.
 */
public interface OkuriListener {
  /**
   * Something went wrong that did not fail a call: a {@link DamagedObjectException} for messages
   * that a receive had to pass over, say. The fault is logged too.
   */
  default void onFault(QueueName queue, OkuriException fault) {}

  /**
   * A worker's handler failed. The log has only the message's id and the class of the failure,
   * since its text may quote the body.
   */
  default void onHandlerFailure(QueueName queue, QueuedMessage message, Throwable failure) {}
}
