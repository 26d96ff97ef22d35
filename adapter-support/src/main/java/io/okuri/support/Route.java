package io.okuri.support;

import java.net.URI;
import java.util.Optional;
import org.jspecify.annotations.Nullable;

/**
 * How requests reach a server.
 *
 * @param server what errors call the other end
 * @param tls whether the server is spoken to over TLS, and so through a tunnel if there is a proxy
 */
public record Route(String server, boolean tls, Optional<HttpProxy> proxy) {
  /**
   * For a client of the store's own.
   *
   * @param proxyOption the store's {@code proxy}, if it was set
   * @throws IllegalArgumentException if the setting that names the proxy is malformed
   */
  public static Route to(URI server, @Nullable URI proxyOption) {
    return new Route(
        server.toString().replaceFirst("/$", ""),
        server.getScheme().equals("https"),
        ProxySettings.ofThisProcess().proxyFor(server, proxyOption));
  }

  /** For a lent client, whose proxy is its owner's business. A login in the address is dropped. */
  public static Route lent(String server) {
    String name = server.replaceFirst("//[^/]*@", "//").replaceFirst("/$", "");
    return new Route(name, server.startsWith("https:"), Optional.empty());
  }

  /** The same route, with another name for the server. */
  public Route named(String name) {
    return new Route(name, tls, proxy);
  }

  /** The login with which to open a tunnel. */
  public Optional<HttpProxy.Login> tunnelLogin() {
    return proxy.filter(any -> tls).flatMap(HttpProxy::login);
  }

  /** The login that each request carries. Inside a tunnel it would reach the server instead. */
  public Optional<HttpProxy.Login> requestLogin() {
    return proxy.filter(any -> !tls).flatMap(HttpProxy::login);
  }
}
