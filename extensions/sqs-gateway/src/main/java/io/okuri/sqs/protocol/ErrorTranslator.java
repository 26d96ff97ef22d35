package io.okuri.sqs.protocol;

import io.okuri.OkuriException;
import io.okuri.OverloadedException;
import io.okuri.QueueNotFoundException;
import io.okuri.StoreException;
import io.okuri.UnknownOutcomeException;
import io.okuri.sqs.util.Futures;
import java.lang.System.Logger;
import java.lang.System.Logger.Level;
import java.time.Duration;
import java.util.concurrent.atomic.AtomicLong;

/** Translates failures for clients. What describes the store goes to the log instead. */
public final class ErrorTranslator {
  private static final Logger LOG = System.getLogger("io.okuri.sqs");
  private static final Duration LOG_INTERVAL = Duration.ofSeconds(1);

  private final AtomicLong quietUntil = new AtomicLong(System.nanoTime());

  public SqsErrorException explain(Throwable thrown) {
    Throwable failure = Futures.cause(thrown);
    if (failure instanceof SqsErrorException refusal) {
      return refusal;
    }
    if (failure instanceof QueueNotFoundException) {
      return SqsError.NO_SUCH_QUEUE.because("The specified queue does not exist.");
    }
    if (failure instanceof IllegalArgumentException || failure instanceof OverloadedException) {
      SqsError error =
          failure instanceof OverloadedException ? SqsError.THROTTLED : SqsError.INVALID_PARAMETER;
      return error.because(SqsText.sentence(String.valueOf(failure.getMessage())));
    }
    log(failure);
    if (failure instanceof UnknownOutcomeException) {
      return SqsError.INTERNAL_FAILURE.because(
          "The store did not answer in time. The change may or may not have been made.");
    }
    if (failure instanceof StoreException store && store.isRetryable()) {
      return store.kind() == StoreException.Kind.THROTTLED
          ? SqsError.THROTTLED.because("The store asks for fewer requests.")
          : SqsError.UNAVAILABLE.because("The gateway cannot reach its store.");
    }
    return SqsError.INTERNAL_FAILURE.because("The request failed. The gateway's log says why.");
  }

  /** An outage fails every request alike, so a line a second says enough. */
  public void log(Throwable failure) {
    long now = System.nanoTime();
    long until = quietUntil.get();
    if (now - until < 0 || !quietUntil.compareAndSet(until, now + LOG_INTERVAL.toNanos())) {
      return;
    }
    if (failure instanceof OkuriException) {
      LOG.log(Level.WARNING, () -> "a request failed: " + failure.getMessage());
    } else {
      LOG.log(Level.ERROR, "a request failed unexpectedly", failure);
    }
  }
}
