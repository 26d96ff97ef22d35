package io.okuri.azure;

import static io.okuri.StoreException.Kind.REJECTED;
import static io.okuri.azure.TestStores.NEW;
import static io.okuri.azure.TestStores.OLD;
import static io.okuri.azure.TestStores.STRANGE;
import static io.okuri.azure.TestStores.applied;
import static io.okuri.azure.TestStores.blobsIn;
import static io.okuri.azure.TestStores.failure;
import static io.okuri.azure.TestStores.storeIn;
import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatIllegalArgumentException;

import com.azure.core.util.BinaryData;
import com.azure.storage.blob.BlobClient;
import com.azure.storage.blob.BlobContainerClient;
import com.azure.storage.blob.models.BlobItem;
import com.azure.storage.blob.specialized.BlobLeaseClientBuilder;
import io.okuri.fixtures.azure.AzureContainer;
import io.okuri.fixtures.azure.AzuriteExtension;
import io.okuri.spi.ReadResult;
import io.okuri.spi.Version;
import io.okuri.spi.WriteResult;
import java.util.List;
import java.util.Map;
import org.junit.jupiter.api.AfterEach;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.extension.ExtendWith;

/** What is peculiar to Azure. {@link AzureConformanceTest} covers what every store must do. */
@ExtendWith(AzuriteExtension.class)
final class AzureStoreTest {
  private final AzureContainer container;
  private final BlobContainerClient blobs;
  private final AzureStore store;

  AzureStoreTest(AzureContainer container) {
    this.container = container;
    this.blobs = blobsIn(container);
    this.store = storeIn(container).build();
  }

  @AfterEach
  void close() {
    store.close();
  }

  @Test
  void anObjectIsABlobUnderThePrefixHoweverThatIsSpelled() {
    String root = "a b/100%+?#&=é/";
    try (AzureStore odd = storeIn(container).prefix(root).build()) {
      applied(odd.create("q/k", OLD));

      assertThat(odd.list("q/", null).keys()).containsExactly("q/k");
    }
    assertThat(blobs.listBlobs()).map(BlobItem::getName).containsExactly(root + "q/k");
    assertThat(blobs.getBlobClient(root + "q/k").downloadContent().toBytes()).isEqualTo(OLD);
  }

  @Test
  void equalBytesGetANewVersionAndAMissingKeyIsNotReplaced() {
    Version first = applied(store.create("k", OLD));
    Version second = applied(store.replace("k", first, OLD));

    assertThat(second).isNotEqualTo(first);
    assertThat(store.readIfChanged("k", second)).isEqualTo(new ReadResult.Unchanged());
    assertThat(store.replace("missing", STRANGE, NEW)).isEqualTo(new WriteResult.Refused());
    assertThat(store.read("missing")).isEmpty();
  }

  @Test
  void directoriesAreLeftOutOfListingsButEmptyObjectsAreNot() {
    applied(store.create("q/empty", new byte[0]));
    // This is how an account with a hierarchical namespace shows a directory to the Blob service.
    emptyBlob("prod/q").setMetadata(Map.of("hdi_isfolder", "true"));
    emptyBlob("prod/r").setMetadata(Map.of("Hdi_isfolder", "true"));
    emptyBlob("prod/s/");

    assertThat(store.list("", null).keys()).containsExactly("q/empty");
  }

  @Test
  void aLeasedBlobIsAnErrorAndNotARaceToRunAgain() {
    Version version = applied(store.create("k", OLD));
    new BlobLeaseClientBuilder()
        .blobClient(blobs.getBlobClient("prod/k"))
        .buildClient()
        .acquireLease(-1);

    assertThat(failure(REJECTED, () -> store.replace("k", version, NEW)))
        .hasMessageContainingAll("412 LeaseIdMissing", "break the lease");
    assertThat(failure(REJECTED, () -> store.delete(List.of("absent", "k"))))
        .hasMessageContaining("/prod/k: ");
  }

  @Test
  void aRangeMayReachAsFarAsALongDoes() {
    applied(store.create("k", OLD));

    assertThat(store.readRange("k", 0, Integer.MAX_VALUE)).contains(OLD);
    assertThat(store.readRange("k", OLD.length, 1)).contains(new byte[0]);
    assertThat(store.readRange("k", Long.MAX_VALUE, 2)).contains(new byte[0]);
  }

  @Test
  void aRangeThatMakesNoSenseIsRefused() {
    assertThatIllegalArgumentException().isThrownBy(() -> store.readRange("k", -1, 1));
    assertThatIllegalArgumentException().isThrownBy(() -> store.readRange("k", 0, 0));
  }

  private BlobClient emptyBlob(String name) {
    BlobClient blob = blobs.getBlobClient(name);
    blob.upload(BinaryData.fromBytes(new byte[0]));
    return blob;
  }
}
