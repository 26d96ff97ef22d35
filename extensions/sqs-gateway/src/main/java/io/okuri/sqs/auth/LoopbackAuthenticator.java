package io.okuri.sqs.auth;

import static java.util.Objects.requireNonNullElse;

import io.okuri.sqs.protocol.SqsError;
import java.util.function.Consumer;
import java.util.regex.Pattern;
import org.eclipse.jetty.http.HttpFields;
import org.eclipse.jetty.http.HttpHeader;
import org.eclipse.jetty.http.HttpMethod;
import org.eclipse.jetty.server.Request;

/**
 * Admits requests to a gateway with no keys, which only this host can reach. A browser here can
 * reach it too, on behalf of any page, so what browsers send is refused.
 */
public final class LoopbackAuthenticator implements Authenticator {
  private static final String FETCH_SITE = "Sec-Fetch-Site";
  private static final Pattern LOOPBACK =
      Pattern.compile(
          "localhost|127(\\.\\d{1,3}){3}|\\[(::1|0:0:0:0:0:0:0:1)]", Pattern.CASE_INSENSITIVE);

  /** Goes by the name alone, since what another resolves to may change. */
  public static boolean isLoopback(String host) {
    return LOOPBACK.matcher(host).matches();
  }

  @Override
  public Consumer<byte[]> admit(Request request) {
    admitProbe(request);
    // A GET can delete a queue. It has no origin, and may come from a link in a mail or an image.
    String agent = requireNonNullElse(request.getHeaders().get(HttpHeader.USER_AGENT), "");
    if (request.getHeaders().contains(FETCH_SITE)
        || (HttpMethod.GET.is(request.getMethod()) && agent.startsWith("Mozilla/"))) {
      throw SqsError.ACCESS_DENIED.because("A gateway with no keys takes no action for a browser.");
    }
    return body -> {};
  }

  @Override
  public void admitProbe(Request request) {
    HttpFields headers = request.getHeaders();
    // A site of "none" is an address that the user typed.
    if (headers.contains(HttpHeader.ORIGIN)
        || !requireNonNullElse(headers.get(FETCH_SITE), "none").equals("none")) {
      throw SqsError.ACCESS_DENIED.because(
          "A gateway with no keys refuses requests from web pages.");
    }
    // A page whose own name has been pointed at this host may send no origin, but sends that name.
    if (!isLoopback(Request.getServerName(request))) {
      throw SqsError.ACCESS_DENIED.because(
          "A gateway with no keys answers only to localhost and loopback addresses.");
    }
  }
}
