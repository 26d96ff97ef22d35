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
}
