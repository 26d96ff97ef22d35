package io.okuri.support;

import static io.okuri.StoreException.Kind.REJECTED;
import static io.okuri.StoreException.Kind.UNAVAILABLE;
import static io.okuri.support.Causes.causedBy;

import io.okuri.Durations;
import java.io.EOFException;
import java.io.InterruptedIOException;
import java.net.ConnectException;
import java.net.NoRouteToHostException;
import java.net.SocketException;
import java.net.UnknownHostException;
import java.security.cert.CertificateException;
import java.time.Duration;
import java.util.List;
import java.util.regex.Pattern;
import javax.net.ssl.SSLException;
import javax.net.ssl.SSLPeerUnverifiedException;

/** Tells what became of an exchange that got no reply, whichever HTTP client made it. */
final class TransportFaults {
  private static final List<Class<? extends Exception>> NO_CONNECTION =
      List.of(ConnectException.class, NoRouteToHostException.class, UnknownHostException.class);
  private static final List<Class<? extends Exception>> BROKEN =
      List.of(SocketException.class, EOFException.class, SSLException.class);

  /** The clients have no common type for these, so their words or their names must tell. */
  private static final Pattern CONNECT_TIMED_OUT =
      Pattern.compile("\\w*ConnectTimeoutException|SocketTimeoutException: [Cc]onnect timed out");

  private static final Pattern HUNG_UP =
      Pattern.compile("NoHttpResponseException|ConnectionClosedException");
  private static final Pattern TIMED_OUT = Pattern.compile("\\w*TimeoutException");
  private static final Pattern NO_TLS =
      Pattern.compile("SSLException: Unsupported or unrecognized SSL message");

  private TransportFaults() {}

  static Failure diagnose(Throwable e, Route route, Duration timeout) {
    String server = route.server();
    String detail = Causes.detail(e);
    if (causedBy(e, UnusableReplyException.class)) {
      return Failure.inDoubt(REJECTED, "the reply from %s %s".formatted(server, detail));
    }
    if (neverConnected(e)) {
      String why = causedBy(e, UnknownHostException.class) ? "no such host: " + detail : detail;
      String target = route.proxy().isPresent() ? "the proxy" : server;
      return Failure.definite(UNAVAILABLE, "%s is unreachable (%s)".formatted(target, why));
    }
    if (isForAnotherHost(e)) {
      String advice = "the certificate of %s is for another host (%s); put that host in endpoint";
      return Failure.definite(REJECTED, advice.formatted(server, detail));
    }
    if (causedBy(e, CertificateException.class)) {
      String advice = "the certificate of %s is not trusted (%s); name a private CA with caFile";
      return Failure.definite(REJECTED, advice.formatted(server, detail));
    }
    if (says(e, NO_TLS)) {
      String advice = "%s does not speak TLS; start its endpoint with http://, or check the port";
      return Failure.definite(REJECTED, advice.formatted(server));
    }
    if (timedOut(e)) {
      return Failure.inDoubt(
          UNAVAILABLE,
          "%s did not answer in time (timeout=%s)".formatted(server, Durations.format(timeout)));
    }
    return Failure.inDoubt(UNAVAILABLE, "the request to %s failed (%s)".formatted(server, detail));
  }

  /** Whether the network is to blame, rather than a file, a setting or what a server said. */
  static boolean isAmongCauses(Throwable e) {
    return neverConnected(e) || timedOut(e) || causedBy(e, BROKEN) || says(e, HUNG_UP);
  }

  private static boolean timedOut(Throwable e) {
    return causedBy(e, InterruptedIOException.class) || says(e, TIMED_OUT);
  }

  private static boolean neverConnected(Throwable e) {
    return causedBy(e, NO_CONNECTION) || says(e, CONNECT_TIMED_OUT);
  }

  private static boolean isForAnotherHost(Throwable e) {
    return causedBy(e, SSLPeerUnverifiedException.class)
        || (causedBy(e, CertificateException.class)
            && Causes.detail(e).matches("No (subject alternative|name matching).*"));
  }

  /** Looks at the start of each cause's class and message, which no server's words can reach. */
  private static boolean says(Throwable e, Pattern words) {
    return Causes.chain(e)
        .map(cause -> cause.getClass().getSimpleName() + ": " + cause.getMessage())
        .anyMatch(text -> words.matcher(text).lookingAt());
  }
}
