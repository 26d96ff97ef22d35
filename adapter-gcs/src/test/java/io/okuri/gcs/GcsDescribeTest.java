package io.okuri.gcs;

import static io.okuri.gcs.TestStores.error;
import static org.assertj.core.api.Assertions.assertThat;

import io.okuri.Finding;
import io.okuri.Finding.Severity;
import io.okuri.fixtures.net.Fault;
import io.okuri.fixtures.net.HttpRequest;
import io.okuri.spi.StoreDescription;
import java.time.Instant;
import java.time.temporal.ChronoUnit;
import java.util.List;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;

/** What a store says of its server and its bucket's settings. */
final class GcsDescribeTest extends ProxiedStoreTest {
  @Test
  void aPlainBucketIsFineAndItsServerIsNamed() {
    Instant before = Instant.now().truncatedTo(ChronoUnit.SECONDS);

    StoreDescription description = store.describe();

    assertThat(description.server()).isEqualTo("okuri's GCS stand-in at " + bucket.endpoint());
    assertThat(description.serverTime().orElseThrow()).isBetween(before, Instant.now());
    assertThat(description.findings()).map(Finding::severity).containsOnly(Severity.OK);
    assertThat(proxy.requests()).map(HttpRequest::method).containsExactly("GET");
  }

  @ParameterizedTest
  @CsvSource(
      delimiter = '|',
      textBlock =
          """
          versioning    | WARNING | "versioning": {"enabled": true}
          versioning    | OK      | "versioning": {"enabled": false}
          soft delete   | WARNING | "softDeletePolicy": {"retentionDurationSeconds": "604800"}
          soft delete   | OK      | "softDeletePolicy": {"retentionDurationSeconds": "0"}
          retention     | FAILURE | "retentionPolicy": {"retentionPeriod": "60"}
          retention     | FAILURE | "defaultEventBasedHold": true
          storage class | WARNING | "storageClass": "NEARLINE"
          """)
  void aSettingIsJudged(String subject, Severity severity, String setting) {
    assertThat(finding(subject, setting).severity()).isEqualTo(severity);
  }

  @ParameterizedTest
  @CsvSource(
      delimiter = '|',
      textBlock =
          """
          FAILURE | Delete          | "age": 30
          FAILURE | Delete          | "age": 30, "isLive": true
          FAILURE | Delete          | "numNewerVersions": 0
          FAILURE | Delete          | "matchesPrefix": ["logs/", "pro"]
          FAILURE | Delete          | "matchesPrefix": ["prod/jobs/"]
          OK      | Delete          | "matchesPrefix": ["logs/", "production/"]
          OK      | Delete          | "age": 1, "isLive": false
          OK      | Delete          | "numNewerVersions": 1
          OK      | Delete          | "daysSinceNoncurrentTime": 0
          OK      | Delete          | "customTimeBefore": "2030-01-01"
          OK      | SetStorageClass | "age": 30
          """)
  void aLifecycleRuleFailsIfItCanDeleteALiveMessage(Severity severity, String action, String when) {
    String lifecycle =
        """
        "lifecycle": {"rule": [{"action": {"type": "%s"}, "condition": {%s}}]}
        """
            .formatted(action, when);

    assertThat(finding("expiry", lifecycle).severity()).isEqualTo(severity);
  }

  @ParameterizedTest
  @CsvSource({"403, forbidden, needs storage.buckets.get", "503, backendError, answered 503"})
  void settingsThatCannotBeReadAreListedAsUnseen(int status, String reason, String why) {
    proxy.onNext("GET", error(status, reason));

    List<Finding> findings = store.describe().findings();

    assertThat(findings).map(Finding::subject).contains("versioning", "soft delete", "expiry");
    assertThat(findings).map(Finding::severity).containsOnly(Severity.UNSEEN);
    assertThat(findings.get(0).detail()).contains(why);
  }

  private Finding finding(String subject, String setting) {
    proxy.onNext("GET", new Fault.Answer(200, "{\"kind\": \"storage#bucket\", " + setting + "}"));
    return store.describe().findings().stream()
        .filter(finding -> finding.subject().equals(subject))
        .findFirst()
        .orElseThrow();
  }
}
