package io.okuri;

/** The receipt's message has been settled, purged or claimed again. Nothing was changed. */
public final class StaleReceiptException extends OkuriException {
  /** A failure that {@code message} describes. */
  public StaleReceiptException(String message) {
    super(message);
  }
}
