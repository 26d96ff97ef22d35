package io.okuri;

/**
 * The store broke a promise that queues depend on: it ignored a condition, or went back to an
 * earlier state. The node no longer writes to the queue.
 */
public final class UnsafeStoreException extends OkuriException {
  /** A failure that {@code message} describes. */
  public UnsafeStoreException(String message) {
    super(message);
  }
}
