package io.okuri.gcs;

import static java.util.Objects.requireNonNull;

import com.google.api.client.http.ByteArrayContent;
import com.google.api.client.http.HttpResponse;
import com.google.api.services.storage.Storage;
import com.google.api.services.storage.model.Bucket;
import com.google.api.services.storage.model.StorageObject;
import io.okuri.gcs.Connection.Exchange;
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
import java.util.Optional;
import java.util.OptionalLong;
import org.jspecify.annotations.Nullable;

/**
 * One prefix of a Google Cloud Storage bucket. Versions are generation numbers, and conditions are
 * {@code ifGenerationMatch}.
 *
 * <pre>{@code
 * try (GcsStore store = GcsStore.builder("jobs").prefix("prod").build();
 *     Okuri okuri = Okuri.open(store, OkuriOptions.defaults())) {
 *   ...
 * }
 * }</pre>
 *
 * <p>It needs {@code storage.objects.get}, {@code create}, {@code delete} and {@code list}. Only
 * {@link #describe} uses {@code storage.buckets.get}.
 *
 * <p>Cloud Storage takes one write a second to a key, and counts a delete as a write. Deleting a
 * key that was just written therefore waits for up to a second.
 */
public final class GcsStore implements ConditionalObjectStore {
  static final Duration WRITE_INTERVAL = Duration.ofSeconds(1);

  private static final StoreLimits LIMITS = StoreLimits.none().withWriteInterval(WRITE_INTERVAL);
  private static final long ABSENT_GENERATION = 0;

  private final Connection connection;
  private final String bucket;
  private final String root;
  private final GcsErrors errors;
  private final BatchDeleter deleter;

  GcsStore(Connection connection, String bucket, String root, Duration timeout) {
    this.connection = connection;
    this.bucket = bucket;
    this.root = root;
    this.errors = new GcsErrors(new BucketPrefix("gs", bucket, root), connection.route(), timeout);
    this.deleter = new BatchDeleter(connection, bucket, root, errors);
  }

  /** Starts to describe a store in a bucket, which must already exist. */
  public static GcsStoreBuilder builder(String bucket) {
    return new GcsStoreBuilder(bucket);
  }

  /**
   * Starts from a URL's bucket, prefix and options. Each option is the {@link GcsStoreBuilder}
   * method of the same name. The scheme is not looked at.
   *
   * @throws IllegalArgumentException if a value makes no sense
   */
  public static GcsStoreBuilder builder(StoreUrl url) {
    return builder(url.bucket()).prefix(url.prefix()).optionsOf(url);
  }

  @Override
  public Optional<StoredObject> read(String key) {
    String name = nameOf(key);
    try {
      return Optional.of(call(api -> ReplyDecoder.object(get(api, name).executeMedia())));
    } catch (IOException e) {
      requireAbsent(key, e);
      return Optional.empty();
    }
  }

  @Override
  public ReadResult readIfChanged(String key, Version known) {
    String name = nameOf(key);
    OptionalLong generation = ReplyDecoder.generationOf(known);
    try {
      return call(
          api -> {
            Storage.Objects.Get get = get(api, name);
            generation.ifPresent(get::setIfGenerationNotMatch);
            return ReplyDecoder.object(get.executeMedia());
          });
    } catch (IOException e) {
      if (GcsErrors.isUnchanged(e)) {
        return new ReadResult.Unchanged();
      }
      requireAbsent(key, e);
      return new ReadResult.Absent();
    }
  }

  @Override
  public Optional<byte[]> readRange(String key, long offset, int length) {
    ByteRange range = new ByteRange(offset, length);
    String name = nameOf(key);
    try {
      return Optional.of(
          call(
              api -> {
                Storage.Objects.Get get = get(api, name);
                get.getRequestHeaders().setRange(range.header());
                return ReplyDecoder.range(get.executeMedia(), range);
              }));
    } catch (IOException e) {
      if (GcsErrors.isPastTheEnd(e)) {
        return Optional.of(new byte[0]);
      }
      requireAbsent(key, e);
      return Optional.empty();
    }
  }

  @Override
  public WriteResult create(String key, byte[] body) {
    return write("create", key, ABSENT_GENERATION, body);
  }

  @Override
  public WriteResult replace(String key, Version expected, byte[] body) {
    OptionalLong generation = ReplyDecoder.generationOf(expected);
    return generation.isPresent()
        ? write("replace", key, generation.getAsLong(), body)
        : new WriteResult.Refused(); // no object here has ever had that version
  }

  @Override
  public void delete(List<String> keys) {
    deleter.delete(List.copyOf(keys));
  }

  @Override
  public KeyPage list(String prefix, @Nullable String pageToken) {
    String start = nameOf(prefix);
    try {
      return page(api -> list(api, start).setPageToken(pageToken));
    } catch (IOException e) {
      throw errors.translate("list", prefix, e);
    }
  }

  @Override
  public StoreLimits limits() {
    return LIMITS;
  }

  @Override
  public boolean encryptsAtRest() {
    return true;
  }

  @Override
  public StoreDescription describe() {
    try {
      return call(
          api -> {
            HttpResponse reply = api.buckets().get(bucket).executeUnparsed();
            Bucket settings = ReplyDecoder.resource(reply, Bucket.class, "storage#bucket");
            return BucketInspector.describe(
                errors.server(), reply.getHeaders(), BucketInspector.judge(settings, root));
          });
    } catch (IOException e) {
      if (e instanceof ErrorReply reply && GcsErrors.isWithheld(reply)) {
        String why =
            reply.status() == 403 ? "needs storage.buckets.get" : errors.answered(reply.summary());
        return BucketInspector.describe(
            errors.server(), reply.headers(), BucketInspector.unseen(why));
      }
      throw errors.translate("describe", "", e);
    }
  }

  @Override
  public void close() {
    connection.close();
  }

  @Override
  public String toString() {
    return "gs://" + bucket + "/" + root;
  }

  private String nameOf(String key) {
    return root + requireNonNull(key);
  }

  private <T> T call(Exchange<T> exchange) throws IOException {
    T result = connection.call(exchange);
    errors.served();
    return result;
  }

  private Storage.Objects.Get get(Storage api, String name) throws IOException {
    Storage.Objects.Get get = api.objects().get(bucket, name);
    // A range is then of the object itself, and the reply's length is that of its bytes.
    get.getRequestHeaders().setAcceptEncoding("identity");
    return get;
  }

  private Storage.Objects.List list(Storage api, String start) throws IOException {
    return api.objects().list(bucket).setPrefix(start).setFields("kind,nextPageToken,items(name)");
  }

  private KeyPage page(Exchange<Storage.Objects.List> request) throws IOException {
    return call(api -> ReplyDecoder.page(request.on(api).executeUnparsed(), root));
  }

  /** Throws unless a read failed because its key is absent. A listing settles a doubtful 404. */
  private void requireAbsent(String key, IOException failure) {
    if (errors.isAbsent(failure)) {
      return;
    }
    if (!GcsErrors.mayBeAbsent(failure)) {
      throw errors.translate("read", key, failure);
    }
    try {
      KeyPage first = page(api -> list(api, nameOf(key)).setMaxResults(1L));
      boolean unlisted =
          first.keys().isEmpty() ? first.next().isEmpty() : !first.keys().contains(key);
      if (!unlisted && !GcsErrors.blamesObject(failure)) {
        throw new IOException("it answered 404 for a key that may exist");
      }
    } catch (IOException e) {
      throw errors.translate("read", key, e);
    }
  }

  private WriteResult write(String operation, String key, long generation, byte[] body) {
    StorageObject object =
        new StorageObject()
            .setName(nameOf(key))
            .setCrc32c(Checksums.base64(Checksums.crc32c(body)))
            // Google's caches may otherwise serve a public object that is an hour old.
            .setCacheControl("no-store");
    try {
      return new WriteResult.Applied(call(api -> insert(api, object, generation, body)));
    } catch (IOException e) {
      return GcsErrors.isConditionFailed(e)
          ? new WriteResult.Refused()
          : errors.failedWrite(operation, key, e);
    } finally {
      deleter.noteWrite(key);
    }
  }

  private Version insert(Storage api, StorageObject object, long generation, byte[] body)
      throws IOException {
    Storage.Objects.Insert insert =
        api.objects()
            .insert(bucket, object, new ByteArrayContent("application/octet-stream", body))
            .setName(object.getName())
            .setIfGenerationMatch(generation)
            .setFields("kind,generation");
    insert.getMediaHttpUploader().setDirectUploadEnabled(true); // one request, not a session
    return ReplyDecoder.written(insert.executeUnparsed());
  }
}
