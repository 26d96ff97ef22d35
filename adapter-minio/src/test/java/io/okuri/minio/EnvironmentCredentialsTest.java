package io.okuri.minio;

import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import io.minio.credentials.Credentials;
import java.util.HashMap;
import java.util.Map;
import org.junit.jupiter.api.Test;

final class EnvironmentCredentialsTest {
  private final Map<String, String> environment =
      new HashMap<>(
          Map.of(
              "AWS_ACCESS_KEY_ID", "aws-key",
              "AWS_SECRET_ACCESS_KEY", "aws-secret",
              "AWS_SESSION_TOKEN", "aws-token"));
  private final EnvironmentCredentials provider = new EnvironmentCredentials(environment);

  @Test
  void miniosPairComesFirstAndTakesNoTokenOfAmazons() {
    environment.putAll(Map.of("MINIO_ACCESS_KEY", "key", "MINIO_SECRET_KEY", "secret"));

    assertFetches("key", "secret", null);
  }

  @Test
  void anEmptyVariableIsUnset() {
    environment.put("MINIO_ACCESS_KEY", "");

    assertFetches("aws-key", "aws-secret", "aws-token");
  }

  @Test
  void halfAPairIsNotMadeUpFromTheOther() {
    environment.put("MINIO_ACCESS_KEY", "key");

    assertThatThrownBy(provider::fetch).hasMessage("MINIO_SECRET_KEY is not set");
  }

  private void assertFetches(String accessKey, String secretKey, String sessionToken) {
    assertThat(provider.fetch())
        .extracting(Credentials::accessKey, Credentials::secretKey, Credentials::sessionToken)
        .containsExactly(accessKey, secretKey, sessionToken);
  }
}
