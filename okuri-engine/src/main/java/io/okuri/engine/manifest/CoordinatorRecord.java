package io.okuri.engine.manifest;

import java.util.UUID;

/**
 * What the bucket says of a store's coordinator.
 *
 * @param term one more than its predecessor's
 * @param fingerprint of the key that it will show
 * @param secret new for each term. It keeps those who cannot read the bucket from costing a request
 * @param resigned whether it has closed, so that any listening node may follow it
 */
public record CoordinatorRecord(
    long term,
    String name,
    String host,
    int port,
    String fingerprint,
    UUID secret,
    boolean resigned) {
  public static final String KEY = "peers/coordinator";

  public String address() {
    return addressOf(host, port);
  }

  public static String addressOf(String host, int port) {
    return (host.contains(":") ? "[" + host + "]" : host) + ":" + port;
  }

  public CoordinatorRecord resign() {
    return new CoordinatorRecord(term, name, host, port, fingerprint, secret, true);
  }

  /** Leaves out the secret, which does not belong in a log. */
  @Override
  public String toString() {
    return "the coordinator at " + address();
  }
}
