package io.okuri.support;

import static io.okuri.StoreException.Kind.UNAVAILABLE;

import io.okuri.StoreException;
import io.okuri.spi.WriteResult;
import java.time.Duration;
import java.util.List;
import java.util.Optional;
import java.util.regex.Pattern;
import org.jspecify.annotations.Nullable;

/**
 * Turns what a request threw into what the SPI promises: an exception of the right kind that names
 * the cause, or an unknown outcome for a write that may have landed. An adapter adds what its
 * provider's error replies mean.
 */
public abstract class StoreErrors {
  private static final String REDIRECTS =
      "; it redirects, so put the final address, probably https://, in endpoint";
  private static final String UNKNOWN_PROXY =
      "the proxy wants a login, and is not one that the store chose; give the login to a lent"
          + " client, or check that endpoint is not a proxy's address";

  private final BucketPrefix location;
  private final Route route;
  private final Duration timeout;

  /** For one store, whose requests take {@code timeout} at most. */
  protected StoreErrors(BucketPrefix location, Route route, Duration timeout) {
    this.location = location;
    this.route = route;
    this.timeout = timeout;
  }

  /** What the server's error reply means. Empty if {@code e} is not one. */
  protected abstract Optional<Failure> diagnoseReply(Throwable e);

  /** What an error keeps of {@code e} as its cause. */
  protected @Nullable Throwable safeCause(Throwable e) {
    return e;
  }

  /** The error to throw for a failed request. */
  public final StoreException translate(String operation, String key, Throwable e) {
    return exception(operation, key, diagnose(e), safeCause(e));
  }

  /** The error to throw for a failed request that named several keys. */
  public final StoreException translate(String operation, List<String> keys, Throwable e) {
    String others = keys.size() > 1 ? " and " + (keys.size() - 1) + " more" : "";
    return translate(operation, keys.get(0) + others, e);
  }

  /**
   * The outcome of a write that failed, though not for its condition.
   *
   * @throws StoreException if it has not landed and never will
   */
  public final WriteResult failedWrite(String operation, String key, Throwable e) {
    Failure failure = diagnose(e);
    StoreException exception = exception(operation, key, failure, safeCause(e));
    if (failure.mayHaveLanded()) {
      return new WriteResult.Unknown(exception);
    }
    throw exception;
  }

  /** Why a request failed, without saying which. */
  public final String explain(Throwable e) {
    return diagnose(e).explanation();
  }

  /** What errors call the other end. */
  public final String server() {
    return route.server();
  }

  /** Quotes a reply, with advice if its status is one that a server on the way sends. */
  public final String answered(HttpError reply) {
    String advice =
        switch (reply.status()) {
          // A provider's own redirect has a code, and other advice.
          case 301, 302, 303, 307, 308 -> reply.code().isEmpty() ? REDIRECTS : "";
          case 407 -> "; " + route.proxy().map(HttpProxy::explainChallenge).orElse(UNKNOWN_PROXY);
          case 413 -> "; let the server, and any proxy before it, take a body of 17 MiB";
          default -> "";
        };
    return server() + " answered " + reply + advice;
  }

  /** Where the store keeps its objects. */
  protected final BucketPrefix location() {
    return location;
  }

  /** Says that the store's bucket, which its provider calls {@code noun}, is missing. */
  protected final String missing(String noun) {
    return "the %s '%s' does not exist at %s; create it first"
        .formatted(noun, location.bucket(), server());
  }

  /**
   * Advice if the endpoint's path ends in the bucket, and otherwise nothing. A server then takes a
   * request about the bucket for one about a key. Such an endpoint is not refused, since a
   * gateway's path may have the bucket's name.
   */
  protected final String adviceOnEndpoint(String noun) {
    return server().matches("https?://.+/" + Pattern.quote(location.bucket()))
        ? "; take the %s '%s' off endpoint, since each request adds it"
            .formatted(noun, location.bucket())
        : "";
  }

  /** The error for a failure that has been diagnosed. */
  protected final StoreException exception(
      String operation, String key, Failure failure, @Nullable Throwable cause) {
    String message =
        "cannot %s %s%s: %s".formatted(operation, location, key, failure.explanation());
    return new StoreException(failure.kind(), message, cause);
  }

  private Failure diagnose(Throwable e) {
    Optional<Failure> unsent =
        Causes.cause(e, NotSentException.class).map(NotSentException::failure);
    Optional<Failure> replied = unsent.isPresent() ? Optional.empty() : diagnoseReply(e);
    Failure failure =
        unsent.or(() -> replied).orElseGet(() -> TransportFaults.diagnose(e, route, timeout));
    if (replied.isEmpty()
        && failure.kind() == UNAVAILABLE
        && Thread.currentThread().isInterrupted()) {
      return new Failure(UNAVAILABLE, "the thread was interrupted", failure.mayHaveLanded());
    }
    if (unsent.isPresent() || route.proxy().isEmpty()) {
      return failure;
    }
    String explanation = failure.explanation() + ". Requests go through " + route.proxy().get();
    return new Failure(failure.kind(), explanation, failure.mayHaveLanded());
  }
}
