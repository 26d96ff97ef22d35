package io.okuri.engine.runtime;

import io.okuri.engine.worker.HandlerFailure;
import java.util.List;

/**
 * A failure of the application's code, for the log: the classes and frames of it and its causes,
 * without their text, which may quote a message's body.
 */
public final class RedactedFailure extends Throwable {
  public RedactedFailure(Throwable failure) {
    this(HandlerFailure.withCauses(failure));
  }

  private RedactedFailure(List<Throwable> chain) {
    super(
        chain.get(0).getClass().getName(),
        chain.size() == 1 ? null : new RedactedFailure(chain.subList(1, chain.size())));
    setStackTrace(chain.get(0).getStackTrace());
  }

  @Override
  @SuppressWarnings("OverrideThrowableToString") // It stands in for another class.
  public String toString() {
    return String.valueOf(getMessage());
  }
}
