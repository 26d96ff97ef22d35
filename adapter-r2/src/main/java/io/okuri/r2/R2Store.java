package io.okuri.r2;

import io.okuri.Finding;
import io.okuri.s3.S3Store;
import io.okuri.spi.ConditionalObjectStore;
import io.okuri.spi.KeyPage;
import io.okuri.spi.ReadResult;
import io.okuri.spi.StoreDescription;
import io.okuri.spi.StoreLimits;
import io.okuri.spi.StoreUrl;
import io.okuri.spi.StoredObject;
import io.okuri.spi.Version;
import io.okuri.spi.WriteResult;
import java.util.List;
import java.util.Optional;
import java.util.stream.Stream;
import org.jspecify.annotations.Nullable;

/**
 * One prefix of a Cloudflare R2 bucket, through its S3 API. R2 takes one write a second to a key,
 * which {@link #limits} declares.
 *
 * <pre>{@code
 * try (R2Store store = R2Store.builder("jobs").prefix("prod").account(accountId).build();
 *     Okuri okuri = Okuri.open(store, OkuriOptions.defaults())) {
 *   ...
 * }
 * }</pre>
 *
 * <p>It needs an API token with the permission Object Read &amp; Write on the bucket.
 */
public final class R2Store implements ConditionalObjectStore {
  private static final Finding LOCKS =
      new Finding(
          Finding.Severity.UNSEEN,
          "bucket locks",
          "R2's S3 API does not show them; a lock that covers the prefix stops every commit");

  private final S3Store s3;

  R2Store(S3Store s3) {
    this.s3 = s3;
  }

  /** Starts to describe a store in a bucket, which must already exist. */
  public static R2StoreBuilder builder(String bucket) {
    return new R2StoreBuilder(bucket);
  }

  /**
   * Starts from a URL's bucket, prefix and options. Each option is the {@link R2StoreBuilder}
   * method of the same name. The scheme is not looked at.
   *
   * @throws IllegalArgumentException if a value makes no sense
   */
  public static R2StoreBuilder builder(StoreUrl url) {
    return builder(url.bucket()).prefix(url.prefix()).optionsOf(url);
  }

  @Override
  public Optional<StoredObject> read(String key) {
    return s3.read(key);
  }

  @Override
  public ReadResult readIfChanged(String key, Version known) {
    return s3.readIfChanged(key, known);
  }

  @Override
  public Optional<byte[]> readRange(String key, long offset, int length) {
    return s3.readRange(key, offset, length);
  }

  @Override
  public WriteResult create(String key, byte[] body) {
    return s3.create(key, body);
  }

  @Override
  public WriteResult replace(String key, Version expected, byte[] body) {
    return s3.replace(key, expected, body);
  }

  @Override
  public void delete(List<String> keys) {
    s3.delete(keys);
  }

  @Override
  public KeyPage list(String prefix, @Nullable String pageToken) {
    return s3.list(prefix, pageToken);
  }

  @Override
  public StoreLimits limits() {
    return s3.limits();
  }

  @Override
  public boolean encryptsAtRest() {
    return true;
  }

  /** Leaves out versioning, which R2 does not have, and adds its bucket locks. */
  @Override
  public StoreDescription describe() {
    StoreDescription seen = s3.describe();
    Stream<Finding> relevant =
        seen.findings().stream().filter(finding -> !finding.subject().equals("versioning"));
    return new StoreDescription(
        seen.server(),
        seen.serverTime(),
        Stream.concat(relevant, Stream.of(LOCKS)).toList(),
        seen.caveats());
  }

  @Override
  public void close() {
    s3.close();
  }

  @Override
  public String toString() {
    return s3.toString();
  }
}
