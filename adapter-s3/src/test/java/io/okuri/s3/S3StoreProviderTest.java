package io.okuri.s3;

import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatIllegalArgumentException;

import io.okuri.fixtures.contract.ProviderContract;
import io.okuri.spi.ConditionalObjectStore;
import io.okuri.spi.Stores;
import java.net.URI;
import java.time.Duration;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;
import org.junit.jupiter.params.provider.ValueSource;

/** Opening a store, which needs no server. */
final class S3StoreProviderTest extends ProviderContract {
  private static final String URL = "s3://jobs/prod?endpoint=http://127.0.0.1:9000";

  S3StoreProviderTest() {
    super(new S3StoreProvider(), URL);
  }

  @ParameterizedTest
  @CsvSource({"region=eu west, region", "sse=rot13, sse", "sse=AES256&kmsKeyId=k, kmsKeyId"})
  void aBadOptionOfItsOwnIsNamed(String option, String name) {
    assertRefused(URL + "&" + option, name);
  }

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
}
