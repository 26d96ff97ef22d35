package io.okuri.s3;

import io.okuri.support.CredentialErrors;
import io.okuri.support.NotSentException;
import io.okuri.support.Route;
import java.net.URI;
import java.util.Optional;
import java.util.function.Function;
import software.amazon.awssdk.services.s3.S3Client;
import software.amazon.awssdk.services.s3.S3ServiceClientConfiguration;

/** An SDK client, until the store is closed, and whether it is ours to close. */
final class ClientHandle {
  private final S3Client client;
  private final Route route;
  private final Optional<CredentialErrors> lentCredentials;
  private volatile boolean closed;

  private ClientHandle(S3Client client, Route route, Optional<CredentialErrors> lentCredentials) {
    this.client = client;
    this.route = route;
    this.lentCredentials = lentCredentials;
  }

  static ClientHandle lent(S3Client client, CredentialErrors credentials) {
    return new ClientHandle(client, Route.lent(serverOf(client)), Optional.of(credentials));
  }

  static ClientHandle owned(S3Client client, Route route) {
    return new ClientHandle(client, route, Optional.empty());
  }

  Route route() {
    return route;
  }

  <T> T call(Function<S3Client, T> request) {
    if (closed) {
      throw NotSentException.closed();
    }
    try {
      return request.apply(client);
    } catch (RuntimeException e) {
      // A lent client asks its providers directly, and the SDK has no type for their failure.
      if (lentCredentials.isPresent()
          && !S3Errors.wasRepeated(e)
          && String.valueOf(e.getMessage()).startsWith("Unable to load credentials")) {
        throw lentCredentials.get().explain(e);
      }
      throw e;
    }
  }

  /** Whether the client talks to Amazon itself, and not to an endpoint that was given to it. */
  boolean isAmazon() {
    try {
      return client.serviceClientConfiguration().endpointOverride().isEmpty();
    } catch (UnsupportedOperationException aWrapperNeedNotSay) {
      return false;
    }
  }

  void close() {
    closed = true;
    if (lentCredentials.isEmpty()) {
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
    return config.endpointOverride().map(URI::toString).orElse("S3 in " + config.region());
  }
}
