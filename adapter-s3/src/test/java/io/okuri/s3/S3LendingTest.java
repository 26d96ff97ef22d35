package io.okuri.s3;

import static io.okuri.StoreException.Kind.FORBIDDEN;
import static io.okuri.fixtures.contract.ContractSupport.OLD;
import static io.okuri.fixtures.contract.ContractSupport.applied;
import static io.okuri.fixtures.contract.ContractSupport.error;
import static io.okuri.fixtures.contract.ContractSupport.failure;
import static io.okuri.fixtures.contract.ContractSupport.unknown;
import static io.okuri.s3.TestStores.clientOf;
import static io.okuri.s3.TestStores.storeIn;
import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatIllegalArgumentException;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import io.okuri.StoreException;
import io.okuri.fixtures.net.Fault;
import io.okuri.fixtures.net.FaultProxy;
import io.okuri.fixtures.s3.MinioBucket;
import io.okuri.fixtures.s3.MinioExtension;
import java.io.IOException;
import java.time.Duration;
import org.junit.jupiter.api.AfterEach;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.extension.ExtendWith;
import org.junit.jupiter.api.parallel.Isolated;
import software.amazon.awssdk.auth.credentials.AwsCredentials;
import software.amazon.awssdk.auth.credentials.AwsCredentialsProvider;
import software.amazon.awssdk.auth.credentials.AwsCredentialsProviderChain;
import software.amazon.awssdk.core.exception.ApiCallTimeoutException;
import software.amazon.awssdk.services.s3.S3Client;

/** A store on an application's own client or credentials. */
@ExtendWith(MinioExtension.class)
@Isolated("its deadlines are short")
final class S3LendingTest {
  private final FaultProxy proxy;
  private final MinioBucket bucket;
  private final S3Client client;

  S3LendingTest(MinioBucket direct) throws IOException {
    proxy = FaultProxy.to(direct.endpoint());
    bucket = direct.behind(proxy);
    client = clientOf(bucket).build();
  }

  @AfterEach
  void close() throws IOException {
    client.close();
    proxy.close();
  }

  @Test
  void aLentClientIsStillOpenAfterClose() {
    try (S3Store store = borrowing().build()) {
      applied(store.create("k", OLD));
    }

    assertThat(client.getObjectAsBytes(get -> get.bucket(bucket.name()).key("k")).asByteArray())
        .isEqualTo(OLD);
  }

  @Test
  void theStoresOwnClientIsClosedButNotTheCredentialsThatItWasLent() {
    final class Vault implements AwsCredentialsProvider, AutoCloseable {
      boolean closed;

      @Override
      public AwsCredentials resolveCredentials() {
        return bucket.credentials();
      }

      @Override
      public void close() {
        closed = true;
      }
    }
    Vault vault = new Vault();
    S3Store store = storeIn(bucket).credentials(vault).build();

    store.close();
    store.close();

    assertThat(vault.closed).isFalse();
    assertThatThrownBy(() -> store.read("k")).isInstanceOf(StoreException.class);
    assertThat(proxy.requests()).isEmpty();
  }

  @Test
  void aLentClientsLastTrySaysNothingOfItsFirst() {
    proxy.onNext("PUT", new Fault.DropReply());
    proxy.onNext("PUT", error(403, "AccessDenied"));

    try (S3Store store = borrowing().build()) {
      assertThat(unknown(store.create("k", OLD)).kind()).isEqualTo(FORBIDDEN);
    }
    assertThat(bucket.objects()).containsOnlyKeys("k");
  }

  @Test
  void theDeadlineBindsALentClientEvenInTheMiddleOfABody() {
    try (S3Store patient = borrowing().build();
        S3Store impatient = borrowing().timeout(Duration.ofMillis(500)).build()) {
      applied(patient.create("k", OLD));
      proxy.onNext("GET", new Fault.StallReply());

      assertThatThrownBy(() -> impatient.read("k"))
          .hasMessageContaining("timeout=500ms")
          .hasCauseInstanceOf(ApiCallTimeoutException.class);
    }
  }

  @Test
  void aLentClientWithoutCredentialsIsForbidden() {
    AwsCredentialsProvider empty =
        () -> {
          throw new IllegalStateException("nothing here");
        };
    try (S3Client anonymous =
            clientOf(bucket).credentialsProvider(AwsCredentialsProviderChain.of(empty)).build();
        S3Store store = borrowing().client(anonymous).build()) {
      assertThat(failure(FORBIDDEN, () -> store.create("k", OLD))).contains("no credentials");
    }
  }

  @Test
  void aSettingThatALentClientWouldIgnoreIsRefused() {
    assertThatIllegalArgumentException()
        .isThrownBy(() -> borrowing().region("eu-west-1").build())
        .withMessageContaining("lent client");
  }

  private S3StoreBuilder borrowing() {
    return S3Store.builder(bucket.name()).client(client);
  }
}
