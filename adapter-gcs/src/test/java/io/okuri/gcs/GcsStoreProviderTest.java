package io.okuri.gcs;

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
import java.util.List;
import java.util.Set;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;

/** Opening a store, which needs no server. */
final class GcsStoreProviderTest {
  private static final String STORE = "gs://jobs/prod?endpoint=http://127.0.0.1:4443";

  @Test
  void aUrlOpensAStoreThatDeclaresItsLimit() {
    String options = "&project=my-project&proxy=http://127.0.0.1:3128/&timeout=5s";

    try (ConditionalObjectStore store = Stores.open(STORE + options)) {
      assertThat(store).hasToString("gs://jobs/prod/");
      assertThat(store.limits().writeInterval()).hasSeconds(1);
    }
  }

  @Test
  void theProviderWorksWithoutTheSdkOnTheClassPath() throws Exception {
    URL adapter = GcsStoreProvider.class.getProtectionDomain().getCodeSource().getLocation();
    URL api = StoreProvider.class.getProtectionDomain().getCodeSource().getLocation();

    try (URLClassLoader bare = new URLClassLoader(new URL[] {adapter, api}, null)) {
      Object provider =
          bare.loadClass(GcsStoreProvider.class.getName()).getConstructor().newInstance();

      assertThat(provider.getClass().getMethod("scheme").invoke(provider)).isEqualTo("gs");
      assertThat(provider.getClass().getMethod("options").invoke(provider))
          .isEqualTo(Set.of("project", "endpoint", "caFile", "proxy", "timeout"));
    }
  }

  @ParameterizedTest
  @CsvSource(
      delimiter = '|',
      quoteCharacter = '"',
      textBlock =
          """
          gs://Jobs/prod                                      | a bucket's name
          gs:///prod                                          | names no bucket
          gs://jobs?region=europe                             | unknown option 'region'
          gs://jobs?project=My Project                        | 'project'
          gs://jobs?endpoint=http://127.0.0.1:4443/storage/v1 | 'endpoint'
          gs://jobs?proxy=https://127.0.0.1:3128              | 'proxy'
          gs://jobs?timeout=2h                                | 'timeout'
          gs://jobs?caFile=no-such-file.pem                   | 'caFile' is not a file
          gs://jobs?caFile=pom.xml                            | 'caFile' must hold PEM
          """)
  void aBadUrlIsRefusedWithItsCause(String url, String cause) {
    assertThatIllegalArgumentException()
        .isThrownBy(() -> Stores.open(url))
        .withMessageContaining(cause);
  }

  @Test
  void anEmptyCaFileWouldTrustNobody(@TempDir Path directory) throws IOException {
    Path empty = Files.createFile(directory.resolve("ca.pem"));

    assertThatIllegalArgumentException()
        .isThrownBy(() -> Stores.open(STORE + "&caFile=" + empty))
        .withMessageContaining("must hold PEM");
  }

  @Test
  void theBuilderRefusesABadValueAtOnce() {
    GcsStoreBuilder builder = GcsStore.builder("jobs");

    for (String prefix : List.of("/", "/a", "a//b", "a/../b", ".")) {
      assertThatIllegalArgumentException().isThrownBy(() -> builder.prefix(prefix));
    }
    assertThatIllegalArgumentException().isThrownBy(() -> builder.timeout(Duration.ZERO));
    assertThatIllegalArgumentException()
        .isThrownBy(() -> builder.proxy(URI.create("http://me:pw@127.0.0.1")))
        .withMessage("'proxy' must not carry credentials");
  }
}
