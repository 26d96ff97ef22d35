package io.okuri.azure;

import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatIllegalArgumentException;

import com.azure.core.credential.AzureNamedKeyCredential;
import com.azure.core.credential.AzureSasCredential;
import io.okuri.spi.StoreProvider;
import io.okuri.spi.StoreUrl;
import io.okuri.spi.Stores;
import java.io.IOException;
import java.net.URI;
import java.net.URL;
import java.net.URLClassLoader;
import java.nio.file.Files;
import java.nio.file.Path;
import java.time.Duration;
import java.util.Map;
import java.util.stream.Stream;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;
import org.junit.jupiter.params.provider.ValueSource;

/** Opening a store, which needs no server. Nothing here makes a request. */
final class AzureStoreProviderTest {
  private static final String CONTOSO =
      "DefaultEndpointsProtocol=https;AccountName=contoso;AccountKey=aHVudGVyMg==";
  private static final Map<String, String> ENVIRONMENT = Map.of(AzureCredentials.VARIABLE, CONTOSO);

  @Test
  void theSchemeIsFoundOnTheClassPathAndListsItsOptions() {
    assertThatIllegalArgumentException()
        .isThrownBy(() -> Stores.open("azure://jobs?region=westeurope"))
        .withMessageEndingWith("known options: account, caFile, endpoint, proxy, timeout");
  }

  @Test
  void aUrlTakesItsOptions() {
    try (AzureStore store =
        open(
            "account=contoso&endpoint=http://127.0.0.1:1/contoso&proxy=http://127.0.0.1/&timeout=5s")) {
      assertThat(store).hasToString("azure://jobs/prod/");
      assertThat(store.limits().writeInterval()).isZero();
    }
  }

  @Test
  void theProviderNeedsNoSdkClassUntilItOpensAStore() throws Exception {
    URL[] withoutSdk =
        Stream.of(AzureStoreProvider.class, StoreProvider.class)
            .map(type -> type.getProtectionDomain().getCodeSource().getLocation())
            .toArray(URL[]::new);
    try (URLClassLoader loader = new URLClassLoader(withoutSdk, null)) {
      Object provider =
          loader.loadClass(AzureStoreProvider.class.getName()).getConstructor().newInstance();

      assertThat(provider.getClass().getMethod("scheme").invoke(provider)).isEqualTo("azure");
      assertThat(provider.getClass().getMethod("options").invoke(provider))
          .isEqualTo(new AzureStoreProvider().options());
    }
  }

  @Test
  void nettyIsLeftOut() {
    assertThat(getClass().getResource("/io/netty/util/Version.class")).isNull();
  }

  @ParameterizedTest
  @CsvSource(
      nullValues = "-",
      value = {
        "contoso, -, https://contoso.blob.core.windows.net",
        "-, https://contoso.blob.core.usgovcloudapi.net/, https://contoso.blob.core.usgovcloudapi.net",
        "contoso, http://127.0.0.1:10000/contoso, http://127.0.0.1:10000/contoso",
        "-, https://gateway.invalid/contoso, https://gateway.invalid:443/contoso"
      })
  void theAddressIsTheEndpointOrElseTheAccounts(String account, URI endpoint, String address) {
    AzureCredentials signature = new AzureCredentials.Signature(new AzureSasCredential("sig=x"));
    ClientSettings settings = new ClientSettings(account, endpoint, signature, null, null);

    assertThat(addressOf(settings, Map.of())).isEqualTo(address);
  }

  @Test
  void aKeyOrAConnectionStringNamesItsOwnAccount() {
    AzureCredentials key =
        new AzureCredentials.Key(new AzureNamedKeyCredential("fabrikam", "eA=="));
    Map<String, String> china =
        Map.of(AzureCredentials.VARIABLE, CONTOSO + ";EndpointSuffix=core.chinacloudapi.cn\n");

    assertThat(addressOf(new ClientSettings(null, null, key, null, null), china))
        .isEqualTo("https://fabrikam.blob.core.windows.net");
    assertThat(addressOf(new ClientSettings(null, null, null, null, null), china))
        .isEqualTo("https://contoso.blob.core.chinacloudapi.cn");
  }

  @Test
  void aConnectionStringForAnotherAccountIsRefused() {
    assertThatIllegalArgumentException()
        .isThrownBy(() -> open("account=fabrikam"))
        .withMessage(
            "'account' is fabrikam, but the AZURE_STORAGE_CONNECTION_STRING is for contoso");
  }

  @Test
  void anAccountMustBeNamedSomewhere() {
    AzureStoreBuilder builder =
        AzureStore.builder("jobs").credentials(new AzureSasCredential("sig=x"));

    assertThatIllegalArgumentException()
        .isThrownBy(builder::build)
        .withMessageContainingAll("?account=", AzureCredentials.VARIABLE);
  }

  @Test
  void aTokenIsNotSentInTheClear() {
    AzureStoreBuilder builder =
        AzureStore.builder("jobs")
            .endpoint(URI.create("http://127.0.0.1:1/contoso"))
            .credentials(
                request -> {
                  throw new AssertionError("asked for a token");
                });

    assertThatIllegalArgumentException()
        .isThrownBy(builder::build)
        .withMessageContaining("plain HTTP");
  }

  @ParameterizedTest
  @ValueSource(
      strings = {"hunter2", "AccountKey=hunter2", "BlobEndpoint=hunter2;SharedAccessSignature=x"})
  void aBadConnectionStringIsNamedButNotShown(String text) {
    assertThatIllegalArgumentException()
        .isThrownBy(() -> AzureStore.builder("jobs").build(Map.of(AzureCredentials.VARIABLE, text)))
        .withMessageStartingWith("AZURE_STORAGE_CONNECTION_STRING is not a connection string")
        .withMessageNotContaining("hunter2")
        .withNoCause();
  }

  @Test
  void aSecretInTheWrongPlaceIsRefusedWithoutRepeatingIt() {
    AzureStoreBuilder builder = AzureStore.builder("jobs");

    assertThatIllegalArgumentException()
        .isThrownBy(() -> builder.endpoint(URI.create("https://127.0.0.1/?sig=hunter2")))
        .withMessage("'endpoint' must not carry credentials or a query");
    assertThatIllegalArgumentException()
        .isThrownBy(() -> builder.credentials(new AzureNamedKeyCredential("aHVudGVyMg==", "me")))
        .withMessage("a key's name must be that of its storage account");
  }

  @ParameterizedTest
  @CsvSource({
    "account=Contoso, account",
    "endpoint=http://127.0.0.1:10000/contoso/jobs, endpoint",
    "timeout=2h, timeout",
    "proxy=http://127.0.0.1:3128/path, proxy",
    "proxy=https://127.0.0.1:3128, proxy",
    "caFile=no-such-file.pem, caFile"
  })
  void aBadOptionIsNamed(String option, String name) {
    assertThatIllegalArgumentException()
        .isThrownBy(() -> open(option))
        .withMessageStartingWith("'" + name + "'");
  }

  @ParameterizedTest
  @ValueSource(strings = {"", "not a certificate"})
  void aCaFileMustHoldACertificate(String content, @TempDir Path directory) throws IOException {
    Path file = Files.writeString(directory.resolve("ca.pem"), content);

    assertThatIllegalArgumentException()
        .isThrownBy(() -> open("caFile=" + file))
        .withMessageContaining("must hold PEM certificates");
  }

  @ParameterizedTest
  @ValueSource(strings = {"ab", "Jobs", "my_jobs", "my--jobs", "-jobs", "jobs-"})
  void aContainerThatAzureCannotHaveIsRefused(String name) {
    assertThatIllegalArgumentException()
        .isThrownBy(() -> AzureStore.builder(name))
        .withMessageContaining("container's name");
  }

  @Test
  void aPrefixThatAzureWouldRewriteOrHasNoRoomForIsRefused() {
    for (String prefix :
        new String[] {"/", "/a", "a//b", "a/../b", "a.", "a\\b", "a".repeat(512)}) {
      assertThatIllegalArgumentException()
          .as(prefix)
          .isThrownBy(() -> AzureStore.builder("jobs").prefix(prefix))
          .withMessageStartingWith("a prefix");
    }
  }

  private static String addressOf(ClientSettings settings, Map<String, String> environment) {
    Connection connection = settings.connect(environment, Duration.ofSeconds(1));
    connection.close();
    return connection.route().server();
  }

  private static AzureStore open(String options) {
    return AzureStore.builder(StoreUrl.parse("azure://jobs/prod?" + options)).build(ENVIRONMENT);
  }
}
