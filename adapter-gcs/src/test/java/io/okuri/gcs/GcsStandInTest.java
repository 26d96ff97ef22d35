package io.okuri.gcs;

import static io.okuri.gcs.TestStores.NEW;
import static io.okuri.gcs.TestStores.OLD;
import static io.okuri.gcs.TestStores.clientOf;
import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import com.google.api.gax.retrying.RetrySettings;
import com.google.cloud.storage.Blob;
import com.google.cloud.storage.BlobId;
import com.google.cloud.storage.BlobInfo;
import com.google.cloud.storage.Storage;
import com.google.cloud.storage.StorageException;
import io.okuri.fixtures.gcs.GcsBucket;
import io.okuri.fixtures.gcs.GcsExtension;
import java.time.Duration;
import java.util.List;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.extension.ExtendWith;

/** The stand-in is our own, so Google's high-level client checks that it speaks the JSON API. */
@ExtendWith(GcsExtension.class)
final class GcsStandInTest {
  private final GcsBucket bucket;
  private final Storage client;
  private final BlobInfo blob;

  GcsStandInTest(GcsBucket bucket) {
    this.bucket = bucket;
    this.client =
        clientOf(bucket)
            .setRetrySettings(RetrySettings.newBuilder().setMaxAttempts(1).build())
            .build()
            .getService();
    this.blob = BlobInfo.newBuilder(bucket.name(), "a/k").build();
    bucket.state().writeInterval(Duration.ZERO);
  }

  @Test
  void generationsGrowAndAreEnforced() {
    assertStatus(412, () -> put(OLD, 1));
    long first = put(OLD, 0);
    assertStatus(412, () -> put(NEW, 0));

    assertThat(put(NEW, first)).isGreaterThan(first);

    assertStatus(412, () -> put(OLD, first));
    assertStatus(404, () -> client.readAllBytes(BlobId.of(bucket.name(), "a/k", first)));
    assertThat(client.readAllBytes(blob.getBlobId())).isEqualTo(NEW);
  }

  @Test
  void aReadOfTheKnownGenerationIsNotModified() {
    Storage.BlobSourceOption changed = Storage.BlobSourceOption.generationNotMatch(put(OLD, 0));

    assertStatus(304, () -> client.readAllBytes(blob.getBlobId(), changed));
  }

  @Test
  void theLimitIsForEachKeyAndCountsDeletes() {
    bucket.state().writeInterval(Duration.ofHours(1));
    long generation = put(OLD, 0);

    assertStatus(429, () -> put(NEW, generation));
    assertStatus(429, () -> client.delete(blob.getBlobId()));
    client.create(BlobInfo.newBuilder(bucket.name(), "other").build(), OLD);

    assertThat(bucket.state().throttled()).isEqualTo(2);
  }

  @Test
  void listingsComeInPagesAndBatchesAnswerEachCall() {
    for (String name : List.of("b/1", "a/2", "a/1", "a/3")) {
      client.create(BlobInfo.newBuilder(bucket.name(), name).build(), OLD);
    }

    assertThat(client.delete(BlobId.of(bucket.name(), "a/2"), blob.getBlobId()))
        .containsExactly(true, false);
    assertThat(
            client
                .list(
                    bucket.name(),
                    Storage.BlobListOption.prefix("a/"),
                    Storage.BlobListOption.pageSize(1))
                .iterateAll())
        .map(Blob::getName)
        .containsExactly("a/1", "a/3");
  }

  private long put(byte[] body, long ifGeneration) {
    return client
        .create(blob, body, Storage.BlobTargetOption.generationMatch(ifGeneration))
        .getGeneration();
  }

  private static void assertStatus(int status, Runnable call) {
    assertThatThrownBy(call::run)
        .isInstanceOfSatisfying(
            StorageException.class, e -> assertThat(e.getCode()).isEqualTo(status));
  }
}
