package io.okuri.s3;

import software.amazon.awssdk.services.s3.S3Client;
import software.amazon.awssdk.services.s3.S3ServiceClientConfiguration;

/**
 * An SDK client, and whether it is ours to close.
 *
 * @param server what errors call the other end
 */
record Connection(S3Client client, String server, boolean owned) {
  static Connection lent(S3Client client) {
    return new Connection(client, "the lent client's endpoint", /* owned= */ false);
  }

  static Connection owned(S3Client client) {
    // Asks the client, which may have found its endpoint or its region in the environment.
    S3ServiceClientConfiguration config = client.serviceClientConfiguration();
    String server =
        config.endpointOverride().map(Object::toString).orElse("S3 in " + config.region());
    return new Connection(client, server, /* owned= */ true);
  }

  void close() {
    if (owned) {
      client.close();
    }
  }
}
