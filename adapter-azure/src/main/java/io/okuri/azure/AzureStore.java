package io.okuri.azure;

import static java.util.Objects.requireNonNull;

import com.azure.core.http.rest.PagedResponse;
import com.azure.core.util.BinaryData;
import com.azure.storage.blob.BlobAsyncClient;
import com.azure.storage.blob.BlobServiceAsyncClient;
import com.azure.storage.blob.models.BlobDownloadAsyncResponse;
import com.azure.storage.blob.models.BlobItem;
import com.azure.storage.blob.models.BlobListDetails;
import com.azure.storage.blob.models.BlobRange;
import com.azure.storage.blob.models.BlobRequestConditions;
import com.azure.storage.blob.models.DownloadRetryOptions;
import com.azure.storage.blob.models.ListBlobsOptions;
import com.azure.storage.blob.options.BlockBlobSimpleUploadOptions;
import io.okuri.Finding;
import io.okuri.StoreException;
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
import java.util.List;
import java.util.Optional;
import org.jspecify.annotations.Nullable;
import reactor.core.publisher.Flux;
import reactor.core.publisher.Mono;

/**
 * One prefix of an Azure Blob Storage container. Objects are block blobs, versions are ETags, and
 * conditions are {@code If-None-Match} and {@code If-Match}.
 *
 * <pre>{@code
 * try (AzureStore store = AzureStore.builder("jobs").prefix("prod").account("contoso").build();
 *     Okuri okuri = Okuri.open(store, OkuriOptions.defaults())) {
 *   ...
 * }
 * }</pre>
 *
 * <p>It needs the role Storage Blob Data Contributor on the container, or a shared access signature
 * that allows read, write, delete and list.
 */
public final class AzureStore implements ConditionalObjectStore {
  /** Azure would send 5,000, which is several megabytes of XML. */
  private static final int KEYS_PER_PAGE = 1_000;

  private static final int DELETES_IN_FLIGHT = 16;

  private final Connection connection;
  private final String container;
  private final String root;
  private final AzureErrors errors;

  AzureStore(Connection connection, String container, String root) {
    this.connection = connection;
    this.container = container;
    this.root = root;
    this.errors =
        new AzureErrors(
            new BucketPrefix("azure", container, root), connection.route(), connection.timeout());
  }

  /** Starts to describe a store in a container, which must already exist. */
  public static AzureStoreBuilder builder(String container) {
    return new AzureStoreBuilder(container);
  }

  /**
   * Starts from a URL's container, prefix and options. Each option is the {@link AzureStoreBuilder}
   * method of the same name. The scheme is not looked at.
   *
   * @throws IllegalArgumentException if a value makes no sense
   */
  public static AzureStoreBuilder builder(StoreUrl url) {
    return builder(url.bucket()).prefix(url.prefix()).optionsOf(url);
  }

  @Override
  public Optional<StoredObject> read(String key) {
    requireNonNull(key);
    try {
      return Optional.of(
          connection.call(client -> get(client, key, null, null).flatMap(ReplyDecoder::object)));
    } catch (RuntimeException e) {
      if (AzureErrors.isAbsent(e)) {
        return Optional.empty();
      }
      throw errors.translate("read", key, e);
    }
  }

  @Override
  public ReadResult readIfChanged(String key, Version known) {
    requireNonNull(key);
    BlobRequestConditions changed = new BlobRequestConditions().setIfNoneMatch(known.token());
    try {
      return connection.call(
          client -> get(client, key, null, changed).flatMap(ReplyDecoder::object));
    } catch (RuntimeException e) {
      if (AzureErrors.isAbsent(e)) {
        return new ReadResult.Absent();
      }
      if (AzureErrors.isUnchanged(e)) {
        return new ReadResult.Unchanged();
      }
      throw errors.translate("read", key, e);
    }
  }

  @Override
  public Optional<byte[]> readRange(String key, long offset, int length) {
    requireNonNull(key);
    ByteRange wanted = new ByteRange(offset, length);
    // No blob comes near this size, and the range's end must not overflow.
    BlobRange range = new BlobRange(Math.min(offset, Long.MAX_VALUE - length), (long) length);
    try {
      return Optional.of(
          connection.call(
              client ->
                  get(client, key, range, null).flatMap(got -> ReplyDecoder.range(got, wanted))));
    } catch (RuntimeException e) {
      if (AzureErrors.isAbsent(e)) {
        return Optional.empty();
      }
      if (AzureErrors.isPastTheEnd(e)) {
        return Optional.of(new byte[0]);
      }
      throw errors.translate("read", key, e);
    }
  }

  @Override
  public WriteResult create(String key, byte[] body) {
    return write("create", key, new BlobRequestConditions().setIfNoneMatch("*"), body);
  }

  @Override
  public WriteResult replace(String key, Version expected, byte[] body) {
    return write("replace", key, new BlobRequestConditions().setIfMatch(expected.token()), body);
  }

  /**
   * {@inheritDoc}
   *
   * <p>Each key is one request, with a deadline of its own. Azure's batch request would need
   * another jar, and is billed no differently.
   */
  @Override
  public void delete(List<String> keys) {
    Mono<StoreException> firstFailure =
        Flux.fromIterable(List.copyOf(keys))
            .flatMap(this::failureToDelete, DELETES_IN_FLIGHT)
            .next();
    Optional<StoreException> failure;
    try {
      failure = firstFailure.blockOptional();
    } catch (RuntimeException e) {
      throw errors.translate("delete from", "", e);
    }
    if (failure.isPresent()) {
      throw failure.get();
    }
  }

  @Override
  public KeyPage list(String prefix, @Nullable String pageToken) {
    return ReplyDecoder.page(blobsUnder(prefix, pageToken), root);
  }

  /** None: Azure's 3,000 requests a second for one blob are beyond a queue's reach. */
  @Override
  public StoreLimits limits() {
    return StoreLimits.none();
  }

  @Override
  public boolean encryptsAtRest() {
    return true;
  }

  /**
   * {@inheritDoc}
   *
   * <p>The Blob service does not tell an account's versioning setting or its lifecycle rules.
   * Versioning shows only on the blobs that it has touched, and expiry rules are always unseen.
   */
  @Override
  public StoreDescription describe() {
    return AccountDescriber.of(errors.server(), blobsUnder("", null), softDelete());
  }

  @Override
  public void close() {
    connection.close();
  }

  @Override
  public String toString() {
    return "azure://" + container + "/" + root;
  }

  private BlobAsyncClient blob(BlobServiceAsyncClient client, String key) {
    return client.getBlobContainerAsyncClient(container).getBlobAsyncClient(root + key);
  }

  private Mono<BlobDownloadAsyncResponse> get(
      BlobServiceAsyncClient client,
      String key,
      @Nullable BlobRange range,
      @Nullable BlobRequestConditions conditions) {
    // The SDK would resume a broken download, and fail with 412 if the blob had moved on.
    DownloadRetryOptions once = new DownloadRetryOptions().setMaxRetryRequests(0);
    return blob(client, key)
        .downloadStreamWithResponse(range, once, conditions, /* getRangeContentMd5= */ false);
  }

  private WriteResult write(
      String operation, String key, BlobRequestConditions condition, byte[] body) {
    requireNonNull(key);
    BlockBlobSimpleUploadOptions put =
        new BlockBlobSimpleUploadOptions(BinaryData.fromBytes(body))
            .setContentMd5(Checksums.md5(body))
            .setRequestConditions(condition);
    try {
      return new WriteResult.Applied(
          connection.call(
              client ->
                  blob(client, key)
                      .getBlockBlobAsyncClient()
                      .uploadWithResponse(put)
                      .map(ReplyDecoder::version)));
    } catch (RuntimeException e) {
      boolean nothingToReplace = condition.getIfMatch() != null && AzureErrors.isAbsent(e);
      if (nothingToReplace || AzureErrors.isConditionFailed(e)) {
        return new WriteResult.Refused();
      }
      return errors.failedWrite(operation, key, e);
    }
  }

  /** Empty once the key is gone. A failure is a value, so that those after the first go quietly. */
  private Mono<StoreException> failureToDelete(String key) {
    return connection
        .request(client -> blob(client, key).delete())
        .then(Mono.<StoreException>empty())
        .onErrorComplete(AzureErrors::isAbsent)
        .onErrorResume(e -> Mono.just(errors.translate("delete", key, e)));
  }

  private PagedResponse<BlobItem> blobsUnder(String prefix, @Nullable String pageToken) {
    ListBlobsOptions options =
        new ListBlobsOptions()
            .setPrefix(root + requireNonNull(prefix))
            .setMaxResultsPerPage(KEYS_PER_PAGE)
            // Only its metadata tells a directory from an empty blob.
            .setDetails(new BlobListDetails().setRetrieveMetadata(true));
    try {
      return connection.call(
          client ->
              client
                  .getBlobContainerAsyncClient(container)
                  .listBlobs(options, pageToken)
                  .byPage()
                  .next()
                  .map(ReplyDecoder::listing));
    } catch (RuntimeException e) {
      throw errors.translate("list", prefix, e);
    }
  }

  private Finding softDelete() {
    try {
      return AccountDescriber.softDelete(connection.call(BlobServiceAsyncClient::getProperties));
    } catch (RuntimeException e) {
      return AccountDescriber.softDeleteUnseen(errors.translate("describe", "", e));
    }
  }
}
