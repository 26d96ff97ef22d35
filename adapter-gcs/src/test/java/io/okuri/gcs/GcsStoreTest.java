package io.okuri.gcs;

import static io.okuri.gcs.TestStores.NEW;
import static io.okuri.gcs.TestStores.OLD;
import static io.okuri.gcs.TestStores.applied;
import static io.okuri.gcs.TestStores.storeIn;
import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatIllegalArgumentException;

import io.okuri.fixtures.net.HttpRequest;
import io.okuri.spi.ReadResult;
import io.okuri.spi.StoredObject;
import io.okuri.spi.Version;
import io.okuri.spi.WriteResult;
import io.okuri.support.ConnectionLimits;
import java.util.List;
import java.util.stream.IntStream;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.ValueSource;

/** What goes over the wire when all is well, beyond what the conformance kit can see. */
final class GcsStoreTest extends ProxiedStoreTest {
  @Test
  void aWriteIsOneRequestWithItsConditionInTheQuery() {
    Version first = applied(store.create("a/k", OLD));
    applied(store.replace("a/k", first, NEW));

    assertThat(proxy.requests())
        .map(HttpRequest::target)
        .satisfiesExactly(
            create -> assertThat(create).contains("uploadType=multipart", "ifGenerationMatch=0&"),
            replace -> assertThat(replace).contains("ifGenerationMatch=" + first.token()));
    assertThat(bucket.objects()).containsOnlyKeys("prod/a/k");
  }

  @Test
  void aBodyAndItsGenerationComeInOneRequest() {
    Version version = applied(store.create("k", OLD));

    StoredObject read = store.read("k").orElseThrow();

    assertThat(read.body()).isEqualTo(OLD);
    assertThat(read.version()).isEqualTo(version);
    assertThat(store.readIfChanged("k", version)).isEqualTo(new ReadResult.Unchanged());
    assertThat(proxy.requests()).map(HttpRequest::method).containsExactly("POST", "GET", "GET");
  }

  @ParameterizedTest
  @ValueSource(strings = {"0", "-1", "\"etag\"", "9999999999999999999"})
  void aVersionThatIsNoGenerationMatchesNothing(String token) {
    Version foreign = new Version(token);

    assertThat(store.replace("k", foreign, NEW)).isEqualTo(new WriteResult.Refused());
    applied(store.create("k", OLD));
    assertThat(store.readIfChanged("k", foreign)).isInstanceOf(StoredObject.class);
  }

  @Test
  void aMissingKeyCostsAListingOnlyUntilTheBucketHasBeenSeen() {
    assertThat(store.read("k")).isEmpty();
    assertThat(proxy.requests()).hasSize(2);

    assertThat(store.readRange("k", 0, 1)).isEmpty();
    assertThat(proxy.requests()).hasSize(3);
  }

  @Test
  void deletesGoAHundredToABatch() {
    store.delete(List.of());
    store.delete(IntStream.range(0, 201).mapToObj(i -> "k" + i).toList());

    assertThat(proxy.requests())
        .hasSize(3)
        .map(HttpRequest::target)
        .containsOnly("/batch/storage/v1");
  }

  @Test
  void deletingAKeyThatWasJustWrittenMeetsNo429() {
    bucket.state().writeInterval(store.limits().writeInterval());
    applied(store.create("k", OLD));

    store.delete(List.of("k", "k"));

    assertThat(bucket.objects()).isEmpty();
    assertThat(bucket.state().throttled()).isZero();
  }

  @Test
  void deletingAKeyThatSomeoneElseJustWroteSucceeds() {
    bucket.state().writeInterval(store.limits().writeInterval());
    try (GcsStore other = storeIn(direct).build()) {
      applied(other.create("k", OLD));
    }

    store.delete(List.of("k"));

    assertThat(bucket.objects()).isEmpty();
  }

  @Test
  void aPrefixMayHoldWhatAUrlCannot() {
    try (GcsStore odd = storeIn(bucket).prefix("a b+c%2F/é?&#").build()) {
      applied(odd.create("k", OLD));

      assertThat(bucket.objects()).containsOnlyKeys("a b+c%2F/é?&#/k");
      assertThat(odd.read("k")).isPresent();
      assertThat(odd.list("", null).keys()).containsExactly("k");
      odd.delete(List.of("k"));
      assertThat(bucket.objects()).isEmpty();
    }
  }

  @Test
  void aFolderMadeInAConsoleIsNotAKey() {
    applied(store.create("folder/", new byte[0]));
    applied(store.create("folder/k", OLD));

    assertThat(store.list("", null).keys()).containsExactly("folder/k");
  }

  @Test
  void noAnswerUsesUpAConnection() {
    try (GcsStore pooled = storeIn(direct).build()) {
      Version version = applied(pooled.create("k", OLD));

      for (int i = 0; i <= ConnectionLimits.MAX_CONNECTIONS; i++) {
        assertThat(pooled.read("absent")).isEmpty();
        assertThat(pooled.readIfChanged("k", version)).isEqualTo(new ReadResult.Unchanged());
        assertThat(pooled.create("k", NEW)).isEqualTo(new WriteResult.Refused());
        pooled.delete(List.of("absent"));
      }
    }
  }

  @Test
  void aSenselessRangeIsRefused() {
    assertThatIllegalArgumentException().isThrownBy(() -> store.readRange("k", -1, 1));
    assertThatIllegalArgumentException().isThrownBy(() -> store.readRange("k", 0, 0));
  }
}
