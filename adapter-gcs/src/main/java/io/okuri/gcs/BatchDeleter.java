package io.okuri.gcs;

import com.google.api.client.googleapis.batch.BatchRequest;
import com.google.api.client.googleapis.batch.json.JsonBatchCallback;
import com.google.api.client.googleapis.json.GoogleJsonError;
import com.google.api.client.http.HttpHeaders;
import com.google.api.services.storage.Storage;
import java.io.EOFException;
import java.io.IOException;
import java.io.InterruptedIOException;
import java.time.Duration;
import java.util.ArrayList;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;

/**
 * Deletes keys in batches.
 *
 * <p>Cloud Storage counts a delete against a key's limit of one write a second, which callers know
 * only as a limit on writes. So a delete waits out a write of this store's own, and is tried once
 * more if it follows too closely on someone else's.
 */
final class BatchDeleter {
  private static final int MAX_KEYS_PER_BATCH = 100;

  private final Connection connection;
  private final String bucket;
  private final String root;
  private final GcsErrors errors;
  private final RecentWrites recentWrites = new RecentWrites(GcsStore.WRITE_INTERVAL);

  BatchDeleter(Connection connection, String bucket, String root, GcsErrors errors) {
    this.connection = connection;
    this.bucket = bucket;
    this.root = root;
    this.errors = errors;
  }

  void noteWrite(String key) {
    recentWrites.add(key);
  }

  void delete(List<String> keys) {
    List<String> distinct = keys.stream().distinct().toList();
    Map<String, ErrorReply> throttled = attempt(distinct, recentWrites.untilSettled(distinct));
    Map<String, ErrorReply> again =
        attempt(List.copyOf(throttled.keySet()), GcsStore.WRITE_INTERVAL);
    if (!again.isEmpty()) {
      Map.Entry<String, ErrorReply> first = again.entrySet().iterator().next();
      throw errors.translate("delete", first.getKey(), first.getValue());
    }
  }

  /** Gives the keys that were throttled, and throws for any other failure. */
  private Map<String, ErrorReply> attempt(List<String> keys, Duration after) {
    Map<String, ErrorReply> throttled = new LinkedHashMap<>();
    for (int from = 0; from < keys.size(); from += MAX_KEYS_PER_BATCH) {
      List<String> batch = keys.subList(from, Math.min(from + MAX_KEYS_PER_BATCH, keys.size()));
      deleteBatch(batch, from == 0 ? after : Duration.ZERO)
          .forEach(
              (key, reply) -> {
                if (GcsErrors.isThrottled(reply)) {
                  throttled.put(key, reply);
                } else if (!GcsErrors.mayBeAbsent(reply)) {
                  throw errors.translate("delete", key, reply);
                }
              });
    }
    return throttled;
  }

  private Map<String, ErrorReply> deleteBatch(List<String> keys, Duration after) {
    try {
      pause(after);
      return connection.call(api -> send(api, keys));
    } catch (IOException e) {
      throw errors.translate("delete", keys, e);
    }
  }

  /** Gives the keys that failed. The batch is answered with 200 even if all of them did. */
  private Map<String, ErrorReply> send(Storage api, List<String> keys) throws IOException {
    List<String> deleted = new ArrayList<>();
    Map<String, ErrorReply> failed = new LinkedHashMap<>();
    BatchRequest batch = api.batch(api.getRequestFactory().getInitializer());
    for (String key : keys) {
      api.objects()
          .delete(bucket, root + key)
          .queue(
              batch,
              new JsonBatchCallback<>() {
                @Override
                public void onSuccess(Void nothing, HttpHeaders headers) {
                  deleted.add(key);
                }

                @Override
                public void onFailure(GoogleJsonError error, HttpHeaders headers) {
                  failed.put(key, ErrorReply.of(error, headers));
                }
              });
    }
    batch.execute();
    if (deleted.size() + failed.size() < keys.size()) {
      throw new EOFException("the reply leaves some keys out");
    }
    return failed;
  }

  private static void pause(Duration time) throws InterruptedIOException {
    try {
      Thread.sleep(time.plusNanos(999_999).toMillis());
    } catch (InterruptedException e) {
      Thread.currentThread().interrupt();
      throw new InterruptedIOException("the thread was interrupted");
    }
  }
}
