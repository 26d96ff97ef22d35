package io.okuri;

/** The node or the queue has no room for the call now. Nothing was changed: try again later. */
public final class OverloadedException extends OkuriException {
  /** A failure that {@code message} describes. */
  public OverloadedException(String message) {
    super(message);
  }
}
