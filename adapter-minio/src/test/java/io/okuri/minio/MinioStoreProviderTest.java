package io.okuri.minio;

import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatIllegalArgumentException;

import io.okuri.fixtures.contract.ProviderContract;
import io.okuri.spi.ConditionalObjectStore;
import io.okuri.spi.Stores;
import org.junit.jupiter.api.Test;

/** Opening a store, which needs no server. */
final class MinioStoreProviderTest extends ProviderContract {
  private static final String URL = "minio://jobs/prod?endpoint=http://127.0.0.1:9000";

  MinioStoreProviderTest() {
    super(new MinioStoreProvider(), URL);
  }

  @Test
  void theSchemeIsFoundOnTheClassPathAndTakesItsOptions() {
    try (ConditionalObjectStore store =
        Stores.open(URL + "/&region=rack_1&proxy=http://127.0.0.1:3128/&timeout=5s")) {
      assertThat(store).isInstanceOf(MinioStore.class).hasToString("minio://jobs/prod/");
      assertThat(store.limits().writeInterval()).isZero();
    }
  }

  @Test
  void aBadOptionOfItsOwnIsNamed() {
    assertRefused("minio://jobs/prod", "endpoint");
    assertRefused(URL + "/minio", "endpoint");
    assertRefused(URL + "&region=eu west", "region");
    assertRefused(URL + "&proxy=https://127.0.0.1:3128", "proxy");
  }

  @Test
  void aNameThatNoBucketCanHaveIsRefusedAtOnce() {
    assertThatIllegalArgumentException()
        .isThrownBy(() -> MinioStore.builder("Jobs"))
        .withMessageContaining("bucket name 'Jobs'");
  }
}
