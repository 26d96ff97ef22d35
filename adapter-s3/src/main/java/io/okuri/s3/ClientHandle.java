package io.okuri.s3;

import software.amazon.awssdk.services.s3.S3Client;
import software.amazon.awssdk.services.s3.S3ServiceClientConfiguration;

/**
 * An SDK client, and whether it is ours to close.
 *
 * @param server what errors call the other end
 */
record ClientHandle(S3Client client, String server, boolean owned) {
  static ClientHandle lent(S3Client client) {
    return new ClientHandle(client, serverOf(client), /* owned= */ false);
  }

  static ClientHandle owned(S3Client client) {
    return new ClientHandle(client, serverOf(client), /* owned= */ true);
  }

  void close() {
    if (owned) {
      client.close();
    }
  }

  /** Asks the client, which may have found its endpoint or its region in the environment. */
  private static String serverOf(S3Client client) {
    S3ServiceClientConfiguration config;
    try {
      config = client.serviceClientConfiguration();
    } catch (UnsupportedOperationException aWrapperNeedNotSay) {
      return "the lent client's endpoint";
    }
    return config
        .endpointOverride()
        .map(endpoint -> endpoint.toString().replaceFirst("//[^/]*@", "//"))
        .orElse("S3 in " + config.region());
  }
}
