package io.okuri.s3;

import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatIllegalArgumentException;

import io.okuri.spi.ConditionalObjectStore;
import io.okuri.spi.StoreProvider;
import io.okuri.spi.Stores;
import java.io.IOException;
import java.net.URI;
import java.net.URL;
import java.net.URLClassLoader;
import java.nio.file.Files;
import java.nio.file.Path;
import java.time.Duration;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;
import org.junit.jupiter.params.provider.ValueSource;

/** Opening a store, which needs no server. */
final class S3StoreProviderTest {
  private static final String URL = "s3://jobs/prod?endpoint=http://127.0.0.1:9000";

  @Test
  void theSchemeIsFoundOnTheClassPathAndTakesItsOptions() {
    try (ConditionalObjectStore store =
        Stores.open(
            URL
                + "&region=eu-west-1&pathStyle=true&sse=aws:kms&kmsKeyId=alias/jobs"
                + "&proxy=http://127.0.0.1:3128/&timeout=5s")) {
      assertThat(store).isInstanceOf(S3Store.class).hasToString("s3://jobs/prod/");
      assertThat(store.limits().writeInterval()).isEqualTo(Duration.ZERO);
    }
  }

  @Test
  void theProviderNeedsNoSdkClassUntilItOpensAStore() throws Exception {
    URL[] withoutSdk = {locationOf(S3StoreProvider.class), locationOf(StoreProvider.class)};
    try (URLClassLoader loader =
        new URLClassLoader(withoutSdk, ClassLoader.getPlatformClassLoader())) {
      Class<?> type = loader.loadClass(S3StoreProvider.class.getName());
      Object provider = type.getConstructor().newInstance();

      assertThat(type.getMethod("scheme").invoke(provider)).isEqualTo("s3");
      assertThat(type.getMethod("options").invoke(provider))
          .isEqualTo(new S3StoreProvider().options());
    }
  }

  @ParameterizedTest
  @CsvSource({
    "region=eu west, region",
    "sse=rot13, sse",
    "sse=AES256&kmsKeyId=k, kmsKeyId",
    "timeout=2h, timeout",
    "proxy=http://127.0.0.1:3128/path, proxy",
    "caFile=no-such-file.pem, caFile"
  })
  void aBadOptionIsNamed(String option, String name) {
    assertThatIllegalArgumentException()
        .isThrownBy(() -> Stores.open(URL + "&" + option))
        .withMessageContaining("'" + name + "'");
  }

  @ParameterizedTest
  @ValueSource(strings = {"", "not a certificate"})
  void aCaFileMustHoldACertificate(String content, @TempDir Path directory) throws IOException {
    Path file = Files.writeString(directory.resolve("ca.pem"), content);

    assertThatIllegalArgumentException()
        .isThrownBy(() -> Stores.open(URL + "&caFile=" + file))
        .withMessageContaining("must hold PEM certificates");
  }

  @ParameterizedTest
  @ValueSource(strings = {"/", "/a", "a//b", "a/../b", "."})
  void aPrefixThatServersWouldRewriteIsRefused(String prefix) {
    assertThatIllegalArgumentException().isThrownBy(() -> S3Store.builder("jobs").prefix(prefix));
  }

  @Test
  void anEndpointWithCredentialsIsRefusedWithoutRepeatingThem() {
    assertThatIllegalArgumentException()
        .isThrownBy(() -> S3Store.builder("jobs").endpoint(URI.create("http://me:pw@127.0.0.1")))
        .withMessage("'endpoint' must not carry credentials");
  }

  @Test
  void aProxyWithoutAPortGetsThatOfItsScheme() {
    assertThat(ClientSettings.hostAndPort(URI.create("http://proxy"))).hasPort(80);
    assertThat(ClientSettings.hostAndPort(URI.create("https://proxy"))).hasPort(443);
  }

  private static URL locationOf(Class<?> type) {
    return type.getProtectionDomain().getCodeSource().getLocation();
  }
}
