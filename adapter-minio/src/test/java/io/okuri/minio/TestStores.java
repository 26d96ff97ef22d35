package io.okuri.minio;

import io.minio.credentials.Credentials;
import io.okuri.fixtures.contract.AdapterUnderTest;
import software.amazon.awssdk.auth.credentials.AwsCredentials;
import software.amazon.awssdk.auth.credentials.AwsSessionCredentials;

/** Stores with explicit credentials and endpoint. */
final class TestStores {
  static final AdapterUnderTest ADAPTER =
      (url, credentials) ->
          MinioStore.builder(url).credentials(() -> forMinio(credentials.get())).build();

  private TestStores() {}

  static Credentials forMinio(AwsCredentials keys) {
    String token = keys instanceof AwsSessionCredentials session ? session.sessionToken() : null;
    return new Credentials(keys.accessKeyId(), keys.secretAccessKey(), token, null);
  }
}
