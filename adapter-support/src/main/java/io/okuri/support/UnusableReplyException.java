package io.okuri.support;

/** A reply that says "success" but is not the provider's, as from a web server on that port. */
public final class UnusableReplyException extends RuntimeException {
  /** Takes the end of a sentence that starts with "the reply". */
  public UnusableReplyException(String problem) {
    super(problem);
  }
}
