package io.okuri.support;

import static java.nio.charset.StandardCharsets.UTF_8;

import java.net.URI;
import java.net.URISyntaxException;
import java.util.Base64;
import java.util.Optional;

/**
 * An HTTP proxy.
 *
 * @param address a scheme, a host and a port, and nothing else
 * @param source the setting that named it, for errors
 * @param loginAdvice how to give this proxy a login, as a command
 */
public record HttpProxy(URI address, String source, String loginAdvice, Optional<Login> login) {
  /** For Basic authentication. */
  public record Login(String user, String password) {
    /** The value of a {@code Proxy-Authorization} header. */
    public String header() {
      return "Basic " + Base64.getEncoder().encodeToString((user + ":" + password).getBytes(UTF_8));
    }

    @Override
    public String toString() {
      return "a login";
    }
  }

  /** Gives the address its port, since the AWS SDK silently goes round a proxy that has none. */
  public HttpProxy {
    address = URI.create(address.getScheme() + "://" + address.getHost() + ":" + portOf(address));
  }

  /** Reads a variable such as {@code HTTPS_PROXY}. An error never repeats the value. */
  static HttpProxy parse(String variable, String value) {
    URI uri;
    try {
      uri = new URI(value.contains("://") ? value : "http://" + value);
    } catch (URISyntaxException repeatsThePassword) {
      throw malformed(variable);
    }
    if (!String.valueOf(uri.getScheme()).matches("https?") || uri.getHost() == null) {
      throw malformed(variable);
    }
    return new HttpProxy(
        uri,
        variable,
        loginAdviceFor(variable),
        Optional.ofNullable(uri.getUserInfo())
            .map(info -> info.split(":", 2))
            .map(parts -> new Login(parts[0], parts.length > 1 ? parts[1] : "")));
  }

  static String loginAdviceFor(String variable) {
    return "set " + variable + "=http://user:password@host:port";
  }

  /** What this proxy means by status 407, and what to do about it. */
  String explainChallenge() {
    return (login.isPresent() ? "the proxy refused the login; " : "the proxy wants a login; ")
        + loginAdvice;
  }

  /** The port that an HTTP or HTTPS address names or implies. */
  public static int portOf(URI uri) {
    if (uri.getPort() > 0) {
      return uri.getPort();
    }
    return uri.getScheme().equals("https") ? 443 : 80;
  }

  /**
   * For a client that can tunnel TLS through a proxy, and cannot speak TLS to one.
   *
   * @throws IllegalArgumentException if the proxy's own address is {@code https}
   */
  public HttpProxy requirePlain() {
    Checks.check(address.getScheme().equals("http"), source + " must look like http://host:port");
    return this;
  }

  @Override
  public String toString() {
    return "the proxy " + address + ", set by " + source;
  }

  private static IllegalArgumentException malformed(String variable) {
    return new IllegalArgumentException(
        variable
            + " must look like http://host:port or http://user:password@host:port, with %XX for"
            + " the signs in a password. To go round it, add the store's host to NO_PROXY");
  }
}
