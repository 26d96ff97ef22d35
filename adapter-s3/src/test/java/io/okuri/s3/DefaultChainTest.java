package io.okuri.s3;

import static io.okuri.StoreException.Kind.FORBIDDEN;
import static io.okuri.fixtures.contract.ContractSupport.NEW;
import static io.okuri.fixtures.contract.ContractSupport.error;
import static io.okuri.fixtures.contract.ContractSupport.failure;
import static org.assertj.core.api.Assertions.assertThat;

import io.okuri.fixtures.net.FaultProxy;
import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.Properties;
import org.junit.jupiter.api.AfterEach;
import org.junit.jupiter.api.BeforeEach;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;
import org.junit.jupiter.api.parallel.Isolated;

/** Every source is a file or a server of the test's own. The build hides the user's variables. */
@Isolated("it sets the SDK's system properties")
final class DefaultChainTest {
  private final Properties properties = (Properties) System.getProperties().clone();
  private final FaultProxy server = FaultProxy.always(error(404, "NoSuchKey"));
  @TempDir private Path directory;

  DefaultChainTest() throws IOException {}

  @BeforeEach
  void confineTheSdk() {
    System.setProperty("aws.disableEc2Metadata", "true");
    System.setProperty("aws.region", "us-east-1");
    System.setProperty("aws.endpointUrl", server.endpoint().toString());
    System.setProperty("aws.configFile", directory.resolve("config").toString());
    System.setProperty("aws.sharedCredentialsFile", directory.resolve("credentials").toString());
  }

  @AfterEach
  void restore() throws IOException {
    System.setProperties(properties);
    server.close();
  }

  @Test
  void aProfileWithOnlyARegionIsNotBlamed() throws IOException {
    writeProfile("region = us-east-1");

    assertFails("no credentials were found");
  }

  @Test
  void aMissingTokenFileIsNamed() {
    useMissingTokenFile();

    assertFails("cannot be loaded; check the file that AWS_WEB_IDENTITY_TOKEN_FILE names");
  }

  @Test
  void aFailingProcessIsNamedAndNotQuoted() throws IOException {
    writeProfile("credential_process = echo hunter2 >&2 && exit 1");

    assertFails("check the credential_process of the AWS profile 'default'");
  }

  @Test
  void aProfileWithHalfAPairIsNamed() throws IOException {
    writeProfile("aws_access_key_id = hunter2");

    assertFails("check the AWS profile 'default'");
  }

  @Test
  void aChosenProfileThatDoesNotExistIsNamed() {
    System.setProperty("aws.profile", "typo");

    assertFails("check that the AWS profile 'typo' exists");
  }

  @Test
  void aContainersMissingTokenFileIsNamed() {
    System.setProperty("aws.containerCredentialsFullUri", server.endpoint().toString());
    System.setProperty("aws.containerAuthorizationTokenFile", directory.resolve("gone").toString());

    assertFails("AWS_CONTAINER_AUTHORIZATION_TOKEN_FILE");
  }

  @Test
  void aLaterSourceStillServesAfterABrokenOne() throws IOException {
    useMissingTokenFile();
    writeProfile("aws_access_key_id = later\naws_secret_access_key = secret");

    try (S3Store store = open()) {
      assertThat(store.read("k")).isEmpty();
    }
    assertThat(server.requests().get(0).headers().get("authorization")).contains("=later/");
  }

  private void useMissingTokenFile() {
    System.setProperty("aws.webIdentityTokenFile", directory.resolve("gone").toString());
    System.setProperty("aws.roleArn", "arn:aws:iam::123456789012:role/jobs");
  }

  private void writeProfile(String lines) throws IOException {
    Files.writeString(directory.resolve("config"), "[default]\n" + lines + "\n");
  }

  private void assertFails(String words) {
    try (S3Store store = open()) {
      assertThat(failure(FORBIDDEN, () -> store.create("k", NEW)))
          .contains(words)
          .doesNotContain("hunter2");
    }
    assertThat(server.requests()).isEmpty();
  }

  private S3Store open() {
    return S3Store.builder("jobs").endpoint(server.endpoint()).build();
  }
}
