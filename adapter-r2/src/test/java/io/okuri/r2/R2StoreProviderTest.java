package io.okuri.r2;

import static org.assertj.core.api.Assertions.assertThat;

import io.okuri.fixtures.contract.ProviderContract;
import io.okuri.spi.ConditionalObjectStore;
import io.okuri.spi.Stores;
import java.net.URI;
import org.junit.jupiter.api.Test;

/** Opening a store, which needs no server. */
final class R2StoreProviderTest extends ProviderContract {
  private static final String URL = "r2://jobs/prod?endpoint=http://127.0.0.1:8787";
  private static final String ACCOUNT = "0123456789abcdef".repeat(2);

  R2StoreProviderTest() {
    super(new R2StoreProvider(), URL);
  }

  @Test
  void theSchemeIsFoundOnTheClassPathAndDeclaresOneWriteASecond() {
    try (ConditionalObjectStore store = Stores.open(URL + "&account=" + ACCOUNT)) {
      assertThat(store).isInstanceOf(R2Store.class).hasToString("r2://jobs/prod/");
      assertThat(store.limits().writeInterval()).hasSeconds(1);
    }
  }

  @Test
  void anAccountGivesTheEndpoint() {
    assertThat(R2StoreBuilder.endpointOf(ACCOUNT))
        .hasToString("https://" + ACCOUNT + ".r2.cloudflarestorage.com");
  }

  @Test
  void anEndpointWinsOverAnAccountThatIsSetLater() {
    R2StoreBuilder builder =
        R2Store.builder("jobs").endpoint(URI.create("http://127.0.0.1:1")).account(ACCOUNT);

    assertThat(builder.address()).hasValue(URI.create("http://127.0.0.1:1"));
  }

  @Test
  void aMissingOrMalformedAccountIsNamed() {
    assertRefused("r2://jobs/prod", "account");
    assertRefused(URL + "&account=my-company", "account");
  }
}
