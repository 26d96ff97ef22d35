package io.okuri.azure;

import static io.okuri.Finding.Severity.OK;
import static io.okuri.Finding.Severity.UNSEEN;
import static io.okuri.Finding.Severity.WARNING;
import static io.okuri.azure.TestStores.blobsIn;
import static io.okuri.azure.TestStores.clientOf;
import static io.okuri.azure.TestStores.signature;
import static io.okuri.azure.TestStores.storeIn;
import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.tuple;

import com.azure.core.credential.AzureSasCredential;
import com.azure.storage.blob.BlobServiceClient;
import com.azure.storage.blob.models.BlobItem;
import com.azure.storage.blob.models.BlobRetentionPolicy;
import com.azure.storage.blob.models.BlobServiceProperties;
import io.okuri.Finding;
import io.okuri.fixtures.azure.AzureContainer;
import io.okuri.fixtures.azure.AzuriteExtension;
import io.okuri.spi.StoreDescription;
import java.time.Instant;
import java.util.List;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.extension.ExtendWith;

/** What {@code doctor} and a certificate are told of the account. */
@ExtendWith(AzuriteExtension.class)
final class AzureDescriptionTest {
  private final AzureContainer container;

  AzureDescriptionTest(AzureContainer container) {
    this.container = container;
  }

  @Test
  void theServerAndItsClockAreNamedAndWhatCannotBeSeenIsSaidToBe() {
    Instant created = blobsIn(container).getProperties().getLastModified().toInstant();

    StoreDescription description = describe(storeIn(container));

    assertThat(description.server()).contains("Azurite").endsWith(" at " + container.endpoint());
    assertThat(description.serverTime().orElseThrow()).isAfterOrEqualTo(created);
    assertThat(description.findings())
        .extracting(Finding::subject, Finding::severity)
        .containsExactly(
            tuple("versioning", UNSEEN), tuple("soft delete", OK), tuple("expiry rules", UNSEEN));
    assertThat(description.caveats()).singleElement().asString().contains("failover");
    assertThat(blobsIn(container).listBlobs()).isEmpty();
  }

  @Test
  void softDeleteIsAWarning() {
    BlobServiceClient account = clientOf(container).buildClient();
    account.setProperties(softDelete(new BlobRetentionPolicy().setEnabled(true).setDays(7)));
    try {
      Finding finding = describe(storeIn(container)).findings().get(1);

      assertThat(finding.severity()).isEqualTo(WARNING);
      assertThat(finding.detail()).contains("7 days");
    } finally {
      account.setProperties(softDelete(new BlobRetentionPolicy().setEnabled(false)));
    }
  }

  @Test
  void aSettingThatTheCredentialsMayNotReadIsUnseen() {
    AzureSasCredential containerOnly = new AzureSasCredential(signature(container, "rwdl"));

    StoreDescription description = describe(storeIn(container).credentials(containerOnly));

    assertThat(description.findings().get(1).severity()).isEqualTo(UNSEEN);
    assertThat(description.findings().get(1).detail()).contains("blobServices/read");
    assertThat(description.toString()).doesNotContain("sig=");
  }

  /** Azurite has no versioning, so this starts from the SDK's model of a listing. */
  @Test
  void aBlobWithAVersionIsAWarning() {
    BlobItem versioned = new BlobItem().setVersionId("2026-01-02T03:04:05.0000000Z");

    assertThat(AccountDescriber.versioning(List.of(new BlobItem(), versioned)).severity())
        .isEqualTo(WARNING);
  }

  private static BlobServiceProperties softDelete(BlobRetentionPolicy policy) {
    return new BlobServiceProperties().setDeleteRetentionPolicy(policy);
  }

  private static StoreDescription describe(AzureStoreBuilder builder) {
    try (AzureStore store = builder.build()) {
      return store.describe();
    }
  }
}
