package io.okuri.sqs;

import static java.util.Objects.requireNonNull;

/** Ends a request, or one entry of a batch, with an error for the client. */
final class Refusal extends RuntimeException {
  private final SqsError error;

  Refusal(SqsError error, String reason) {
    super(reason, null, /* enableSuppression= */ false, /* writableStackTrace= */ false);
    this.error = error;
  }

  SqsError error() {
    return error;
  }

  String reason() {
    return requireNonNull(getMessage());
  }
}
