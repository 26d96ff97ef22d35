package io.okuri.minio;

import io.minio.DeleteObjectsArgs;
import io.minio.GetObjectArgs;
import io.minio.GetObjectResponse;
import io.minio.Http;
import io.minio.ListObjectsV2Args;
import io.minio.PutObjectAPIArgs;
import io.minio.messages.DeleteRequest;
import io.minio.messages.DeleteResult;
import io.okuri.spi.ConditionalObjectStore;
import io.okuri.spi.KeyPage;
import io.okuri.spi.ReadResult;
import io.okuri.spi.StoreDescription;
import io.okuri.spi.StoreLimits;
import io.okuri.spi.StoreUrl;
import io.okuri.spi.StoredObject;
import io.okuri.spi.Version;
import io.okuri.spi.WriteResult;
import io.okuri.support.BucketPrefix;
import io.okuri.support.ByteRange;
import io.okuri.support.Checksums;
import java.io.IOException;
import java.time.Duration;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import org.jspecify.annotations.Nullable;

/**
 * One prefix of a MinIO bucket. Versions are ETags, and conditions are {@code If-None-Match} and
 * {@code If-Match}.
 *
 * <pre>{@code
 * URI server = URI.create("https://minio.internal:9000");
 * try (MinioStore store = MinioStore.builder("jobs").prefix("prod").endpoint(server).build();
 *     Okuri okuri = Okuri.open(store, OkuriOptions.defaults())) {
 *   ...
 * }
 * }</pre>
 *
 * <p>It needs {@code s3:GetObject}, {@code s3:PutObject}, {@code s3:DeleteObject} and {@code
 * s3:ListBucket}. Releases of MinIO before 2025-09-07 write a key that {@link #replace} finds
 * absent, which the SPI allows.
 */
public final class MinioStore implements ConditionalObjectStore {
  private static final int MAX_KEYS_PER_REQUEST = 1_000;

  private final Connection connection;
  private final BucketPrefix location;
  private final MinioErrors errors;

  MinioStore(Connection connection, BucketPrefix location, Duration timeout) {
    this.connection = connection;
    this.location = location;
    this.errors = new MinioErrors(location, connection.route(), timeout);
  }

  /** Starts to describe a store in a bucket, which must already exist. */
  public static MinioStoreBuilder builder(String bucket) {
    return new MinioStoreBuilder(bucket);
  }

  /**
   * Starts from a URL's bucket, prefix and options. Each option is the {@link MinioStoreBuilder}
   * method of the same name. The scheme is not looked at.
   *
   * @throws IllegalArgumentException if a value makes no sense
   */
  public static MinioStoreBuilder builder(StoreUrl url) {
    return builder(url.bucket()).prefix(url.prefix()).optionsOf(url);
  }

  @Override
  public Optional<StoredObject> read(String key) {
    GetObjectArgs request = get(key).build();
    try (GetObjectResponse reply = connection.getObject(request).join()) {
      return Optional.of(ReplyDecoder.object(reply));
    } catch (IOException | RuntimeException e) {
      return absent(key, e);
    }
  }

  @Override
  public ReadResult readIfChanged(String key, Version known) {
    GetObjectArgs request = get(key).notMatchETag(known.token()).build();
    try (GetObjectResponse reply = connection.getObject(request).join()) {
      return ReplyDecoder.object(reply);
    } catch (IOException | RuntimeException e) {
      return errors.isUnchanged(e)
          ? new ReadResult.Unchanged()
          : this.<ReadResult>absent(key, e).orElseGet(ReadResult.Absent::new);
    }
  }

  @Override
  public Optional<byte[]> readRange(String key, long offset, int length) {
    ByteRange range = new ByteRange(offset, length);
    GetObjectArgs request = get(key).extraHeaders(Map.of("Range", range.header())).build();
    try (GetObjectResponse reply = connection.getObject(request).join()) {
      return Optional.of(ReplyDecoder.range(reply, range));
    } catch (IOException | RuntimeException e) {
      return errors.isPastTheEnd(e) ? Optional.of(new byte[0]) : absent(key, e);
    }
  }

  @Override
  public WriteResult create(String key, byte[] body) {
    return write("create", key, new Http.Headers("If-None-Match", "*"), body);
  }

  @Override
  public WriteResult replace(String key, Version expected, byte[] body) {
    return write("replace", key, new Http.Headers("If-Match", expected.token()), body);
  }

  @Override
  public void delete(List<String> keys) {
    for (int from = 0; from < keys.size(); from += MAX_KEYS_PER_REQUEST) {
      deleteBatch(keys.subList(from, Math.min(from + MAX_KEYS_PER_REQUEST, keys.size())));
    }
  }

  @Override
  public KeyPage list(String prefix, @Nullable String pageToken) {
    ListObjectsV2Args request =
        ListObjectsV2Args.builder()
            .bucket(location.bucket())
            .prefix(location.root() + prefix)
            .continuationToken(pageToken)
            .maxKeys(MAX_KEYS_PER_REQUEST)
            // Someone else's key may hold a character that XML cannot.
            .encodingType("url")
            .build();
    try {
      return ReplyDecoder.page(
          ReplyDecoder.parsed(connection.listObjectsV2(request)).result(), location.root());
    } catch (RuntimeException e) {
      throw errors.translate("list", prefix, e);
    }
  }

  @Override
  public StoreLimits limits() {
    return StoreLimits.none();
  }

  @Override
  public StoreDescription describe() {
    return new BucketInspector(connection, location, errors).describe();
  }

  @Override
  public void close() {
    connection.close();
  }

  @Override
  public String toString() {
    return location.toString();
  }

  private GetObjectArgs.Builder get(String key) {
    return GetObjectArgs.builder().bucket(location.bucket()).object(location.fullKey(key));
  }

  /** Gives nothing if a read failed for want of its key, and throws any other failure. */
  private <T> Optional<T> absent(String key, Exception e) {
    if (errors.isAbsent(e)) {
      return Optional.empty();
    }
    throw errors.translate("read", key, e);
  }

  private WriteResult write(String operation, String key, Http.Headers condition, byte[] body) {
    condition.put("Content-MD5", Checksums.base64(Checksums.md5(body)));
    // PutObjectArgs would turn a large body into a multipart upload.
    PutObjectAPIArgs request =
        PutObjectAPIArgs.builder()
            .bucket(location.bucket())
            .object(location.fullKey(key))
            .headers(condition)
            .data(body, body.length)
            .build();
    try {
      return new WriteResult.Applied(
          ReplyDecoder.version(connection.putObject(request).join().headers()));
    } catch (RuntimeException e) {
      return errors.isRefusal(e, /* replacing= */ condition.contains("If-Match"))
          ? new WriteResult.Refused()
          : errors.failedWrite(operation, key, e);
    }
  }

  private void deleteBatch(List<String> keys) {
    DeleteObjectsArgs request =
        DeleteObjectsArgs.builder()
            .bucket(location.bucket())
            .objects(
                keys.stream().map(key -> new DeleteRequest.Object(location.fullKey(key))).toList())
            .quiet(true)
            .build();
    DeleteResult result;
    try {
      result = ReplyDecoder.parsed(connection.deleteObjects(request)).result();
    } catch (RuntimeException e) {
      throw errors.translate("delete", keys, e);
    }
    result
        .errors()
        .forEach(
            failed -> errors.requireDeleted(failed.objectName(), failed.code(), failed.message()));
  }
}
