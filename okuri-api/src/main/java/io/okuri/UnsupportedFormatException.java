package io.okuri;

/**
 * A queue is stored in a way that only a newer release understands. Nothing was written, and the
 * message names the release that is needed.
 */
public final class UnsupportedFormatException extends OkuriException {
  /** A failure that {@code message} describes. */
  public UnsupportedFormatException(String message) {
    super(message);
  }
}
