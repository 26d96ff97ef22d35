package io.okuri.s3;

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
import io.okuri.support.Replies;
import io.okuri.support.S3Dialect;
import java.time.Duration;
import java.util.List;
import java.util.Optional;
import java.util.regex.Pattern;
import org.jspecify.annotations.Nullable;
import software.amazon.awssdk.awscore.AwsRequestOverrideConfiguration;
import software.amazon.awssdk.core.sync.RequestBody;
import software.amazon.awssdk.http.ContentStreamProvider;
import software.amazon.awssdk.services.s3.model.DeleteObjectsRequest;
import software.amazon.awssdk.services.s3.model.EncodingType;
import software.amazon.awssdk.services.s3.model.GetObjectRequest;
import software.amazon.awssdk.services.s3.model.ListObjectsV2Request;
import software.amazon.awssdk.services.s3.model.ObjectIdentifier;
import software.amazon.awssdk.services.s3.model.PutObjectRequest;
import software.amazon.awssdk.services.s3.model.S3Error;

/**
 * One prefix of an S3 bucket. Versions are ETags, and conditions are {@code If-None-Match} and
 * {@code If-Match}.
 *
 * <pre>{@code
 * try (S3Store store = S3Store.builder("jobs").prefix("prod").region("eu-west-1").build();
 *     Okuri okuri = Okuri.open(store, OkuriOptions.defaults())) {
 *   ...
 * }
 * }</pre>
 *
 * <p>It needs {@code s3:GetObject}, {@code s3:PutObject}, {@code s3:DeleteObject} and {@code
 * s3:ListBucket}. Without the last, S3 answers "forbidden" for a key that is merely absent.
 */
public final class S3Store implements ConditionalObjectStore {
  private static final int MAX_KEYS_PER_DELETE = 1_000;

  /** The name of a directory bucket, or of an access point for one. */
  private static final Pattern DIRECTORY_BUCKET = Pattern.compile(".*--xa?-s3");

  private final ClientHandle handle;
  private final BucketPrefix location;
  private final String bucket;
  private final String root;
  private final Encryption encryption;
  private final boolean etagQuotes;
  private final StoreLimits limits;
  private final AwsRequestOverrideConfiguration deadline;
  private final S3Errors errors;

  S3Store(
      ClientHandle handle,
      S3Dialect dialect,
      BucketPrefix location,
      Encryption encryption,
      boolean etagQuotes,
      StoreLimits limits,
      Duration timeout) {
    this.handle = handle;
    this.location = location;
    this.bucket = location.bucket();
    this.root = location.root();
    this.encryption = encryption;
    this.etagQuotes = etagQuotes;
    this.limits = limits;
    // Set on each request rather than on the client, so that it binds a lent client too.
    this.deadline = AwsRequestOverrideConfiguration.builder().apiCallTimeout(timeout).build();
    this.errors = new S3Errors(dialect, location, handle.route(), timeout);
  }

  /** Starts to describe a store in a bucket, which must already exist. */
  public static S3StoreBuilder builder(String bucket) {
    return new S3StoreBuilder(bucket);
  }

  /**
   * Starts from a URL's bucket, prefix and options. Each option is the {@link S3StoreBuilder}
   * method of the same name. The scheme is not looked at.
   *
   * @throws IllegalArgumentException if a value makes no sense
   */
  public static S3StoreBuilder builder(StoreUrl url) {
    return builder(url.bucket()).prefix(url.prefix()).optionsOf(url);
  }

  @Override
  public Optional<StoredObject> read(String key) {
    GetObjectRequest request = get(key).build();
    try {
      return Optional.of(handle.call(s3 -> s3.getObject(request, ReplyDecoder::object)));
    } catch (RuntimeException e) {
      if (errors.isAbsent(e)) {
        return Optional.empty();
      }
      throw errors.translate("read", key, e);
    }
  }

  @Override
  public ReadResult readIfChanged(String key, Version known) {
    GetObjectRequest request = get(key).ifNoneMatch(known.token()).build();
    try {
      return handle.call(s3 -> s3.getObject(request, ReplyDecoder::object));
    } catch (RuntimeException e) {
      if (errors.isUnchanged(e)) {
        return new ReadResult.Unchanged();
      }
      if (errors.isAbsent(e)) {
        return new ReadResult.Absent();
      }
      throw errors.translate("read", key, e);
    }
  }

  @Override
  public Optional<byte[]> readRange(String key, long offset, int length) {
    ByteRange range = new ByteRange(offset, length);
    GetObjectRequest request = get(key).range(range.header()).build();
    try {
      return Optional.of(
          handle.call(
              s3 ->
                  s3.getObject(request, (reply, body) -> ReplyDecoder.range(reply, body, range))));
    } catch (RuntimeException e) {
      if (errors.isPastTheEnd(e)) {
        return Optional.of(new byte[0]);
      }
      if (errors.isAbsent(e)) {
        return Optional.empty();
      }
      throw errors.translate("read", key, e);
    }
  }

  @Override
  public WriteResult create(String key, byte[] body) {
    return write("create", key, put(key, body).ifNoneMatch("*").build(), body);
  }

  @Override
  public WriteResult replace(String key, Version expected, byte[] body) {
    String eTag = etagQuotes ? expected.token() : expected.token().replace("\"", "");
    return write("replace", key, put(key, body).ifMatch(eTag).build(), body);
  }

  @Override
  public void delete(List<String> keys) {
    for (int from = 0; from < keys.size(); from += MAX_KEYS_PER_DELETE) {
      deleteBatch(keys.subList(from, Math.min(from + MAX_KEYS_PER_DELETE, keys.size())));
    }
  }

  @Override
  public KeyPage list(String prefix, @Nullable String pageToken) {
    ListObjectsV2Request request =
        ListObjectsV2Request.builder()
            .bucket(bucket)
            .prefix(root + prefix)
            .continuationToken(pageToken)
            // Someone else's key may hold a character that XML cannot.
            .encodingType(EncodingType.URL)
            .overrideConfiguration(deadline)
            .build();
    try {
      return ReplyDecoder.page(handle.call(s3 -> s3.listObjectsV2(request)), root);
    } catch (RuntimeException e) {
      throw errors.translate("list", prefix, e);
    }
  }

  @Override
  public StoreLimits limits() {
    return limits;
  }

  @Override
  public boolean encryptsAtRest() {
    return encryption.algorithm() != null || handle.isAmazon();
  }

  @Override
  public StoreDescription describe() {
    return new BucketInspector(handle, location, deadline, errors).describe();
  }

  @Override
  public void close() {
    handle.close();
  }

  @Override
  public String toString() {
    return location.toString();
  }

  private GetObjectRequest.Builder get(String key) {
    return GetObjectRequest.builder()
        .bucket(bucket)
        .key(location.fullKey(key))
        .overrideConfiguration(deadline);
  }

  private PutObjectRequest.Builder put(String key, byte[] body) {
    // MinIO hangs up after refusing a write, but says so only if a body was left unsent. An empty
    // write therefore gives up its connection, rather than leave a dead one for the next request.
    AwsRequestOverrideConfiguration overrides =
        body.length > 0 ? deadline : deadline.toBuilder().putHeader("Connection", "close").build();
    boolean md5 = !DIRECTORY_BUCKET.matcher(bucket).matches();
    return PutObjectRequest.builder()
        .bucket(bucket)
        .key(location.fullKey(key))
        .contentMD5(md5 ? Checksums.base64(Checksums.md5(body)) : null)
        .checksumCRC32(md5 ? null : Checksums.base64(Checksums.crc32(body)))
        .serverSideEncryption(encryption.algorithm())
        .ssekmsKeyId(encryption.kmsKeyId())
        .overrideConfiguration(overrides);
  }

  private WriteResult write(String operation, String key, PutObjectRequest request, byte[] body) {
    // RequestBody.fromBytes would copy the array.
    RequestBody content =
        RequestBody.fromContentProvider(
            ContentStreamProvider.fromByteArrayUnsafe(body),
            body.length,
            "application/octet-stream");
    try {
      return new WriteResult.Applied(
          Replies.version(handle.call(s3 -> s3.putObject(request, content)).eTag()));
    } catch (RuntimeException e) {
      if (errors.isRefusal(e, /* replacing= */ request.ifMatch() != null)) {
        return new WriteResult.Refused();
      }
      return S3Errors.wasRepeated(e)
          ? new WriteResult.Unknown(errors.translate(operation, key, e))
          : errors.failedWrite(operation, key, e);
    }
  }

  private void deleteBatch(List<String> keys) {
    List<ObjectIdentifier> objects =
        keys.stream().map(key -> ObjectIdentifier.builder().key(root + key).build()).toList();
    DeleteObjectsRequest request =
        DeleteObjectsRequest.builder()
            .bucket(bucket)
            .delete(delete -> delete.objects(objects).quiet(true))
            .overrideConfiguration(deadline)
            .build();
    List<S3Error> failures;
    try {
      failures = handle.call(s3 -> s3.deleteObjects(request)).errors();
    } catch (RuntimeException e) {
      throw errors.translate("delete", keys, e);
    }
    failures.forEach(
        failed -> errors.requireDeleted(failed.key(), failed.code(), failed.message()));
  }
}
