package io.okuri.support;

import static io.okuri.StoreException.Kind.FORBIDDEN;
import static io.okuri.StoreException.Kind.THROTTLED;
import static io.okuri.StoreException.Kind.UNAVAILABLE;

import io.okuri.Durations;
import java.security.cert.CertificateException;
import java.time.Duration;
import java.util.Optional;
import java.util.function.Function;
import java.util.regex.Pattern;
import javax.net.ssl.SSLException;

/**
 * Explains why a request could not be signed. The source's own message is never repeated, as it may
 * quote what the source was reading.
 */
public final class CredentialErrors {
  /**
   * The SDKs' sources of tokens have no common type for a status, and all put it in these words.
   */
  private static final Pattern STATUS =
      Pattern.compile("(?i)(?:status|error) ?code:? ([345]\\d\\d)\\b");

  private final String advice;
  private final Duration timeout;
  private final Function<Throwable, Optional<HttpError>> replyIn;
  private final Function<Throwable, Optional<String>> brokenSourceIn;
  private volatile boolean worked;

  /**
   * For one store.
   *
   * @param advice what to do when there are no credentials, as a command
   * @param replyIn finds a token service's status and code, where the SDK has a type for them
   * @param brokenSourceIn names a source that is set up and has failed, where the SDK tells
   */
  public CredentialErrors(
      String advice,
      Duration timeout,
      Function<Throwable, Optional<HttpError>> replyIn,
      Function<Throwable, Optional<String>> brokenSourceIn) {
    this.brokenSourceIn = brokenSourceIn;
    this.advice = advice;
    this.timeout = timeout;
    this.replyIn = replyIn;
  }

  /** The status that a source's message gives, for want of a type. */
  public static Optional<HttpError> statusIn(Throwable e) {
    return Causes.find(e, STATUS).map(status -> new HttpError(Integer.parseInt(status), "", ""));
  }

  /** Notes that credentials are set up, so that a later failure is one to renew them. */
  public void worked() {
    worked = true;
  }

  /** Whether a token service failed in a way that can pass. */
  public boolean isPassing(Throwable e) {
    return replyOf(e)
        .map(reply -> reply.kind() == UNAVAILABLE || reply.kind() == THROTTLED)
        .orElseGet(() -> TransportFaults.isAmongCauses(e) && !isUntrusted(e));
  }

  /** Whether a token service was asked, whatever came of it. */
  public boolean askedAService(Throwable e) {
    return replyOf(e).isPresent() || TransportFaults.isAmongCauses(e);
  }

  /** The failure of a request whose source of credentials threw {@code e}. */
  public NotSentException explain(Throwable e) {
    return Causes.cause(e, NotSentException.class)
        .orElseGet(
            () ->
                new NotSentException(worked || isPassing(e) ? UNAVAILABLE : FORBIDDEN, why(e), e));
  }

  /** The failure of a request that waited for its credentials until its deadline. */
  public NotSentException late(Throwable e) {
    String late = "the token service did not answer in time (timeout=%s)";
    return new NotSentException(UNAVAILABLE, late.formatted(Durations.format(timeout)), e);
  }

  private String why(Throwable e) {
    Optional<HttpError> reply = replyOf(e);
    if (reply.isPresent()) {
      return "the token service answered "
          + reply.get()
          + (isPassing(e) ? "" : "; check the identity that this process has, and what trusts it");
    }
    if (isUntrusted(e)) {
      return "the token service's certificate is not trusted; add its CA to the JVM's trust store";
    }
    if (TransportFaults.isAmongCauses(e)) {
      return "the request to the token service failed ("
          + Causes.origin(e).getClass().getSimpleName()
          + ")";
    }
    if (worked) {
      return "the credentials could not be renewed";
    }
    return brokenSourceIn
        .apply(e)
        .map(source -> "credentials are set up but cannot be loaded; check " + source)
        .orElse("no credentials were found; " + advice);
  }

  private Optional<HttpError> replyOf(Throwable e) {
    return replyIn.apply(e).or(() -> statusIn(e));
  }

  private static boolean isUntrusted(Throwable e) {
    return Causes.causedBy(e, CertificateException.class) && Causes.causedBy(e, SSLException.class);
  }
}
