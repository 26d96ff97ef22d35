package io.okuri.r2;

import static io.okuri.StoreException.Kind.FORBIDDEN;
import static io.okuri.fixtures.contract.ContractSupport.NEW;
import static io.okuri.fixtures.contract.ContractSupport.OLD;
import static io.okuri.fixtures.contract.ContractSupport.applied;
import static io.okuri.fixtures.contract.ContractSupport.error;
import static io.okuri.fixtures.contract.ContractSupport.failure;
import static io.okuri.fixtures.contract.ContractSupport.unknown;
import static org.assertj.core.api.Assertions.assertThat;

import io.okuri.Finding;
import io.okuri.fixtures.net.Fault;
import io.okuri.fixtures.net.FaultProxy;
import io.okuri.fixtures.s3.MiniflareExtension;
import io.okuri.fixtures.s3.R2Bucket;
import io.okuri.spi.ConditionalObjectStore;
import io.okuri.spi.StoreDescription;
import io.okuri.spi.StoredObject;
import io.okuri.spi.Version;
import java.io.IOException;
import java.util.Map;
import org.junit.jupiter.api.AfterEach;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.extension.ExtendWith;
import software.amazon.awssdk.regions.Region;
import software.amazon.awssdk.services.s3.S3Client;

/** Where R2 differs from S3. */
@ExtendWith(MiniflareExtension.class)
final class R2StoreTest {
  private final R2Bucket bucket;
  private final FaultProxy proxy;
  private final ConditionalObjectStore store;

  R2StoreTest(R2Bucket bucket) throws IOException {
    this.bucket = bucket;
    this.proxy = FaultProxy.to(bucket.endpoint());
    this.store = TestStores.ADAPTER.open(bucket.behind(proxy));
  }

  @AfterEach
  void close() throws IOException {
    try (proxy) {
      store.close();
    }
  }

  @Test
  void aReadAsksForNoCompressionInTheRegionAuto() {
    assertThat(store.read("k")).isEmpty();

    Map<String, String> headers = proxy.requests().get(0).headers();
    assertThat(headers).containsEntry("accept-encoding", "identity");
    assertThat(headers.get("authorization"))
        .contains("/auto/s3/")
        .doesNotContain("accept-encoding");
  }

  @Test
  void aWeakETagStillGivesAVersionThatMatches() {
    Version written = applied(store.create("k", OLD));
    Fault weak = new Fault.Answer(200, "old", Map.of("ETag", "W/" + written.token()));
    proxy.onNext("GET", weak);
    proxy.onNext("GET", weak);

    StoredObject changed = (StoredObject) store.readIfChanged("k", new Version("\"1\""));
    assertThat(changed.version()).isEqualTo(written);
    applied(store.replace("k", store.read("k").orElseThrow().version(), NEW));
  }

  @Test
  void adviceIsInR2sTerms() {
    proxy.onNext("GET", error(403, "AccessDenied"));

    assertThat(failure(FORBIDDEN, () -> store.read("k")))
        .startsWith("cannot read r2://")
        .endsWith("Object Read & Write on this bucket");
  }

  @Test
  void whatTheApiDoesNotShowIsListedAsUnseen() {
    StoreDescription description = store.describe();

    assertThat(description.server()).endsWith(proxy.route(bucket.endpoint()).toString());
    assertThat(description.findings())
        .allMatch(finding -> finding.severity() == Finding.Severity.UNSEEN)
        .map(Finding::subject)
        .containsExactly("expiry rules", "bucket locks");
  }

  @Test
  void aLentClientIsStillOpenAfterClose() {
    try (R2Store borrower = borrowing(bucket.client())) {
      applied(borrower.create("k", OLD));
    }

    assertThat(bucket.objects()).containsOnlyKeys("k");
  }

  /** With the SDK's defaults, Miniflare takes the framing of the chunks for part of the body. */
  @Test
  void aLentClientsChunksAreNeverStoredAsTheBody() {
    try (S3Client chunking =
            S3Client.builder()
                .endpointOverride(bucket.endpoint())
                .forcePathStyle(true)
                .region(Region.of(R2Bucket.REGION))
                .credentialsProvider(bucket::credentials)
                .build();
        R2Store borrower = borrowing(chunking)) {
      assertThat(unknown(borrower.create("k", OLD))).hasMessageContaining("BadDigest");
    }

    assertThat(bucket.objects()).isEmpty();
  }

  private R2Store borrowing(S3Client client) {
    return R2Store.builder(bucket.name()).prefix(bucket.root()).client(client).build();
  }
}
