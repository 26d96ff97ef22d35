package io.okuri.gcs;

import static java.nio.charset.StandardCharsets.UTF_8;
import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.catchThrowableOfType;
import static org.junit.jupiter.api.Assertions.assertInstanceOf;

import com.google.cloud.NoCredentials;
import com.google.cloud.storage.StorageOptions;
import io.okuri.StoreException;
import io.okuri.fixtures.gcs.GcsBucket;
import io.okuri.fixtures.net.Fault;
import io.okuri.fixtures.server.TestBucket;
import io.okuri.spi.StoreUrl;
import io.okuri.spi.Version;
import io.okuri.spi.WriteResult;
import org.assertj.core.api.ThrowableAssert.ThrowingCallable;

/** Stores and clients that never look for credentials, and checks that several tests make. */
final class TestStores {
  static final byte[] OLD = "old".getBytes(UTF_8);
  static final byte[] NEW = "new".getBytes(UTF_8);

  private TestStores() {}

  /** A store under {@code prod/}. */
  static GcsStoreBuilder storeIn(TestBucket bucket) {
    return GcsStore.builder(StoreUrl.parse(bucket.storeUrl("prod")))
        .credentials(NoCredentials.getInstance());
  }

  /** The options of a client as an application would have it, with the SDK's defaults. */
  static StorageOptions.Builder clientOf(GcsBucket bucket) {
    return StorageOptions.http()
        .setHost(bucket.endpoint().toString())
        .setProjectId("test")
        .setCredentials(NoCredentials.getInstance());
  }

  /** An error of the JSON API or, with no reason, one of a server on the way. */
  static Fault error(int status, String reason) {
    return new Fault.Answer(status, reason.isEmpty() ? "" : errorJson(status, reason, "A\\nB"));
  }

  static String errorJson(int status, String reason, String message) {
    return "{'error':{'code':%d,'message':'%s','errors':[{'reason':'%s'}]}}"
        .formatted(status, message, reason)
        .replace('\'', '"');
  }

  static Version applied(WriteResult result) {
    return assertInstanceOf(WriteResult.Applied.class, result, result::toString).version();
  }

  static StoreException unknown(WriteResult result) {
    return assertInstanceOf(WriteResult.Unknown.class, result).cause();
  }

  /** Expects a failure of one kind, and gives its one-line message. */
  static String failure(StoreException.Kind kind, ThrowingCallable call) {
    StoreException e = catchThrowableOfType(StoreException.class, call);
    assertThat(e).isNotNull().returns(kind, StoreException::kind).message().hasLineCount(1);
    return e.getMessage();
  }
}
