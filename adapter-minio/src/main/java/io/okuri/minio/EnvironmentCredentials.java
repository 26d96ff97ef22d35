package io.okuri.minio;

import io.minio.credentials.Credentials;
import io.minio.credentials.Provider;
import java.security.ProviderException;
import java.util.Map;
import java.util.Optional;
import org.jspecify.annotations.Nullable;

/** MinIO's pair of variables, or else AWS's. Half of one pair never goes with half of the other. */
record EnvironmentCredentials(Map<String, String> environment) implements Provider {
  @Override
  public Credentials fetch() {
    return variable("MINIO_ACCESS_KEY").isPresent()
        ? pair("MINIO_ACCESS_KEY", "MINIO_SECRET_KEY", null)
        : pair(
            "AWS_ACCESS_KEY_ID",
            "AWS_SECRET_ACCESS_KEY",
            variable("AWS_SESSION_TOKEN").orElse(null));
  }

  @Override
  public String toString() {
    return "the environment's credentials";
  }

  private Credentials pair(String accessKey, String secretKey, @Nullable String sessionToken) {
    return new Credentials(required(accessKey), required(secretKey), sessionToken, null);
  }

  private String required(String name) {
    return variable(name).orElseThrow(() -> new ProviderException(name + " is not set"));
  }

  private Optional<String> variable(String name) {
    return Optional.ofNullable(environment.get(name)).map(String::strip).filter(v -> !v.isEmpty());
  }
}
