package io.okuri.support;

import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatIllegalArgumentException;

import java.net.InetSocketAddress;
import java.net.ProxySelector;
import java.net.URI;
import java.util.Map;
import java.util.Optional;
import java.util.Properties;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;
import org.junit.jupiter.params.provider.ValueSource;

/** Which proxy a store uses. Nothing here is resolved or connected to. */
final class ProxySettingsTest {
  private static final URI STORE = URI.create("https://store.corp.test");

  @ParameterizedTest
  @CsvSource({
    ".corp.test, store.corp.test, false",
    "corp.test, store.corp.test, false",
    "*.CORP.test, store.corp.test, false",
    ".corp.test, corp.test, false",
    "corp.test, notcorp.test, true",
    "'a.test, corp.test', store.corp.test, false",
    "corp.test:9000, store.corp.test:9000, false",
    "corp.test:9000, store.corp.test, true",
    "*, store.corp.test, false",
    "'', store.corp.test, true",
    "192.0.2.0/25, 192.0.2.127, false",
    "192.0.2.0/25, 192.0.2.128, true",
    "192.0.2.0/99, 192.0.2.0, true",
    "2.1, 192.0.2.1, true",
    "2001:db8::/32, [2001:db8::1]:9000, false",
    "2001:db8::/32, [2001:db9::1], true",
    "'', localhost, false",
    "'', 127.0.0.2, false",
    "'', [::1], false"
  })
  void noProxyTakesDomainsPortsAndBlocks(String noProxy, String host, boolean proxied) {
    Map<String, String> environment = Map.of("HTTP_PROXY", "proxy.test", "NO_PROXY", noProxy);

    assertThat(proxyFor(URI.create("http://" + host), environment).isPresent()).isEqualTo(proxied);
  }

  @Test
  void theOptionComesFirstThenTheJvmThenTheEnvironment() {
    Map<String, String> environment = Map.of("HTTPS_PROXY", "upper.test", "https_proxy", "a.test");
    ProxySelector selector = ProxySelector.of(InetSocketAddress.createUnresolved("b.test", 3128));
    ProxySettings all = new ProxySettings(selector, new Properties(), environment);

    assertThat(all.proxyFor(STORE, URI.create("https://c.test")).orElseThrow())
        .hasToString("the proxy https://c.test:443, set by 'proxy'");
    assertThat(all.proxyFor(STORE, null).orElseThrow())
        .hasToString("the proxy http://b.test:3128, set by the JVM's ProxySelector");
    assertThat(proxyFor(STORE, environment).orElseThrow())
        .hasToString("the proxy http://a.test:80, set by https_proxy");
    assertThat(proxyFor(STORE, Map.of("HTTP_PROXY", "a.test"))).isEmpty();
  }

  @Test
  void aHostThatTheJvmExemptsStaysExempt() {
    Properties properties = new Properties();
    properties.setProperty("https.proxyHost", "b.test");
    ProxySettings settings =
        new ProxySettings(ProxySelector.of(null), properties, Map.of("HTTPS_PROXY", "a.test"));

    assertThat(settings.proxyFor(STORE, null)).isEmpty();
  }

  @Test
  void adviceOnALoginNamesTheSettingThatCanCarryIt() {
    URI plain = URI.create("http://store.corp.test");
    ProxySelector selector = ProxySelector.of(InetSocketAddress.createUnresolved("b.test", 3128));
    ProxySettings jvm = new ProxySettings(selector, new Properties(), Map.of());

    assertThat(jvm.proxyFor(plain, URI.create("http://c.test")).orElseThrow().explainChallenge())
        .endsWith("remove it and set HTTP_PROXY=http://user:password@host:port");
    assertThat(jvm.proxyFor(STORE, null).orElseThrow().explainChallenge())
        .endsWith("wants a login; set the JVM's https.proxyUser and https.proxyPassword");
    assertThat(proxyFor(plain, Map.of("http_proxy", "a.test")).orElseThrow().explainChallenge())
        .isEqualTo("the proxy wants a login; set http_proxy=http://user:password@host:port");
    assertThat(
            proxyFor(STORE, Map.of("HTTPS_PROXY", "me:hunter2@a.test"))
                .orElseThrow()
                .explainChallenge())
        .isEqualTo("the proxy refused the login; set HTTPS_PROXY=http://user:password@host:port");
  }

  @Test
  void aLoginIsDecodedAndNeverShown() {
    HttpProxy proxy =
        proxyFor(STORE, Map.of("HTTPS_PROXY", "http://me:hunter2%40:@a.test:3128")).orElseThrow();

    assertThat(proxy.login()).contains(new HttpProxy.Login("me", "hunter2@:"));
    assertThat(proxy + " " + proxy.login()).doesNotContain("hunter2");
  }

  @ParameterizedTest
  @ValueSource(strings = {"socks5://me:hunter2@a.test", "http://me:hunter2 @a.test"})
  void aMalformedVariableIsNamedAndNotRepeated(String value) {
    assertThatIllegalArgumentException()
        .isThrownBy(() -> proxyFor(STORE, Map.of("HTTPS_PROXY", value)))
        .withMessageStartingWith("HTTPS_PROXY must look like")
        .withMessageNotContaining("hunter2")
        .withNoCause();
  }

  private static Optional<HttpProxy> proxyFor(URI server, Map<String, String> environment) {
    return new ProxySettings(null, new Properties(), environment).proxyFor(server, null);
  }
}
