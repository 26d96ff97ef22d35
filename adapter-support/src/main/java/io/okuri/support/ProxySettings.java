package io.okuri.support;

import java.net.InetSocketAddress;
import java.net.Proxy;
import java.net.ProxySelector;
import java.net.URI;
import java.net.URISyntaxException;
import java.util.Locale;
import java.util.Map;
import java.util.Optional;
import java.util.Properties;
import java.util.stream.Stream;
import org.jspecify.annotations.Nullable;

/**
 * The one rule by which a store finds its proxy: its own option, else the JVM's settings, else the
 * environment's.
 */
record ProxySettings(
    @Nullable ProxySelector selector, Properties properties, Map<String, String> environment) {
  static ProxySettings ofThisProcess() {
    return new ProxySettings(ProxySelector.getDefault(), System.getProperties(), System.getenv());
  }

  Optional<HttpProxy> proxyFor(URI server, @Nullable URI option) {
    if (option != null) {
      String variable = server.getScheme().toUpperCase(Locale.ROOT) + "_PROXY";
      String advice = "'proxy' takes none, so remove it and " + HttpProxy.loginAdviceFor(variable);
      return Optional.of(new HttpProxy(option, "'proxy'", advice, Optional.empty()));
    }
    Optional<HttpProxy> ofJvm = ofJvm(server);
    // A host that the JVM's settings exempt stays exempt, whatever the environment says.
    return ofJvm.isPresent() || hasJvmProxy(server) ? ofJvm : ofEnvironment(server);
  }

  private boolean hasJvmProxy(URI server) {
    return !properties.getProperty(server.getScheme() + ".proxyHost", "").isEmpty();
  }

  private Optional<HttpProxy> ofJvm(URI server) {
    String scheme = server.getScheme();
    String source = hasJvmProxy(server) ? scheme + ".proxyHost" : "the JVM's ProxySelector";
    String advice = "set the JVM's %s.proxyUser and %s.proxyPassword".formatted(scheme, scheme);
    Optional<HttpProxy.Login> login =
        Optional.ofNullable(properties.getProperty(scheme + ".proxyUser"))
            .map(
                user ->
                    new HttpProxy.Login(
                        user, properties.getProperty(scheme + ".proxyPassword", "")));
    return Stream.ofNullable(selector)
        .flatMap(jvm -> jvm.select(server).stream())
        .findFirst()
        .filter(proxy -> proxy.type() == Proxy.Type.HTTP)
        .map(proxy -> addressOf((InetSocketAddress) proxy.address(), source))
        .map(address -> new HttpProxy(address, source, advice, login));
  }

  private Optional<HttpProxy> ofEnvironment(URI server) {
    if (new NoProxyList(variable("no_proxy").map(this::valueOf).orElse("")).covers(server)) {
      return Optional.empty();
    }
    return variable(server.getScheme() + "_proxy")
        .map(name -> HttpProxy.parse(name, valueOf(name)));
  }

  /** The spelling of a variable that is set. Lower case comes first, as it does for curl. */
  private Optional<String> variable(String name) {
    return Stream.of(name, name.toUpperCase(Locale.ROOT))
        .filter(spelling -> !valueOf(spelling).isEmpty())
        .findFirst();
  }

  private String valueOf(String variable) {
    return environment.getOrDefault(variable, "").strip();
  }

  private static URI addressOf(InetSocketAddress proxy, String source) {
    try {
      return new URI("http", null, proxy.getHostString(), proxy.getPort(), null, null, null);
    } catch (URISyntaxException e) {
      throw new IllegalArgumentException(source + " must give a host's name or address alone", e);
    }
  }
}
