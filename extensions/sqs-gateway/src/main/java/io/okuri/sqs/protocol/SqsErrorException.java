package io.okuri.sqs.protocol;

import static java.util.Objects.requireNonNull;

/** Ends a request, or one entry of a batch, with an error for the client. */
public final class SqsErrorException extends RuntimeException {
  private final SqsError error;

  SqsErrorException(SqsError error, String reason) {
    super(reason, null, /* enableSuppression= */ false, /* writableStackTrace= */ false);
    this.error = error;
  }

  public SqsError error() {
    return error;
  }

  public String reason() {
    return requireNonNull(getMessage());
  }
}
