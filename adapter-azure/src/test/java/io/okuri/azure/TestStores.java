package io.okuri.azure;

import static java.nio.charset.StandardCharsets.UTF_8;
import static org.assertj.core.api.Assertions.assertThat;
import static org.junit.jupiter.api.Assertions.assertInstanceOf;
import static org.junit.jupiter.api.Assertions.assertThrows;

import com.azure.storage.blob.BlobContainerClient;
import com.azure.storage.blob.BlobServiceClientBuilder;
import com.azure.storage.blob.sas.BlobContainerSasPermission;
import com.azure.storage.blob.sas.BlobServiceSasSignatureValues;
import io.okuri.StoreException;
import io.okuri.fixtures.azure.AzureContainer;
import io.okuri.fixtures.net.Fault;
import io.okuri.spi.StoreUrl;
import io.okuri.spi.Version;
import io.okuri.spi.WriteResult;
import java.time.OffsetDateTime;
import java.time.ZoneOffset;
import java.util.List;
import java.util.stream.Stream;
import org.junit.jupiter.api.function.Executable;

/**
 * Stores with explicit credentials and endpoint, and checks that several tests make. No test may
 * leave a store to Azure's default chain, which looks for a metadata service.
 */
final class TestStores {
  static final byte[] OLD = "old".getBytes(UTF_8);
  static final byte[] NEW = "new".getBytes(UTF_8);
  static final Version STRANGE = new Version("0x1");

  private TestStores() {}

  static AzureStoreBuilder storeIn(AzureContainer container) {
    return storeIn(container, "");
  }

  /** A store under {@code prod/}, with more URL options such as {@code &timeout=1s}. */
  static AzureStoreBuilder storeIn(AzureContainer container, String options) {
    return AzureStore.builder(StoreUrl.parse(container.storeUrl("prod") + options))
        .connectionString(container.connectionString());
  }

  /** A client as an application would have it, with the SDK's defaults. */
  static BlobServiceClientBuilder clientOf(AzureContainer container) {
    return new BlobServiceClientBuilder().connectionString(container.connectionString());
  }

  /** A way into the container that does not go through the adapter. */
  static BlobContainerClient blobsIn(AzureContainer container) {
    return clientOf(container).buildClient().getBlobContainerClient(container.name());
  }

  /** A shared access signature for one container, with permissions such as {@code rl}. */
  static String signature(AzureContainer container, String permissions) {
    return blobsIn(container)
        .generateSas(
            new BlobServiceSasSignatureValues(
                OffsetDateTime.now(ZoneOffset.UTC).plusDays(1),
                BlobContainerSasPermission.parse(permissions)));
  }

  static Fault error(int status, String code) {
    return new Fault.Answer(
        status, "<Error><Code>%s</Code><Message>Two\nlines</Message></Error>".formatted(code));
  }

  static Version applied(WriteResult result) {
    return assertInstanceOf(WriteResult.Applied.class, result, result::toString).version();
  }

  static StoreException unknown(WriteResult result) {
    return assertInstanceOf(WriteResult.Unknown.class, result).cause();
  }

  /** Expects a failure of one kind, whose message is one line. */
  static StoreException failure(StoreException.Kind kind, Executable call) {
    StoreException thrown = assertThrows(StoreException.class, call);
    assertThat(thrown.kind()).as(thrown.getMessage()).isEqualTo(kind);
    assertThat(thrown.getMessage()).hasLineCount(1);
    return thrown;
  }

  /** Expects every operation to fail in one way, and no write to be left in doubt. */
  static List<StoreException> failuresOfEveryOperation(StoreException.Kind kind, AzureStore store) {
    try (store) {
      return Stream.<Executable>of(
              () -> store.read("k"),
              () -> store.readIfChanged("k", STRANGE),
              () -> store.readRange("k", 0, 1),
              () -> store.create("k", OLD),
              () -> store.replace("k", STRANGE, NEW),
              () -> store.delete(List.of("j", "k")),
              () -> store.list("", null),
              store::describe)
          .map(operation -> failure(kind, operation))
          .toList();
    }
  }
}
