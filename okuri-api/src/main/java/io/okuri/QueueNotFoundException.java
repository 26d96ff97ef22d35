package io.okuri;

/** The queue was never created, or has been deleted. */
public final class QueueNotFoundException extends OkuriException {
  /** A failure that {@code message} describes. */
  public QueueNotFoundException(String message) {
    super(message);
  }
}
