package io.okuri.gcs;

import static io.okuri.StoreException.Kind.UNAVAILABLE;
import static io.okuri.gcs.TestStores.OLD;
import static io.okuri.gcs.TestStores.applied;
import static io.okuri.gcs.TestStores.failure;
import static io.okuri.gcs.TestStores.storeIn;
import static io.okuri.gcs.TestStores.unknown;
import static org.assertj.core.api.Assertions.assertThat;

import com.google.auth.oauth2.AccessToken;
import com.google.auth.oauth2.GoogleCredentials;
import io.okuri.fixtures.net.Fault;
import io.okuri.spi.WriteResult;
import java.io.IOException;
import java.io.OutputStream;
import java.net.InetAddress;
import java.net.ServerSocket;
import java.net.Socket;
import java.net.URI;
import java.time.Duration;
import java.util.concurrent.CompletableFuture;
import java.util.concurrent.CountDownLatch;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.parallel.Isolated;

/** Every request ends, wherever it gets stuck. */
@Isolated("its deadlines are short")
final class GcsDeadlineTest extends ProxiedStoreTest {
  private static final Duration TIMEOUT = Duration.ofMillis(300);

  @Test
  void aReplyThatStallsRunsOutOfTime() {
    applied(store.create("k", OLD));
    proxy.onNext("GET", new Fault.StallReply());
    proxy.onNext("POST", new Fault.StallReply());

    try (GcsStore impatient = storeIn(bucket).timeout(TIMEOUT).build()) {
      assertThat(failure(UNAVAILABLE, () -> impatient.read("k"))).contains("timeout=300ms");
      assertThat(unknown(impatient.create("j", OLD))).hasMessageContaining("timeout=300ms");
    }
  }

  @Test
  void anUploadThatNobodyReadsRunsOutOfTime() throws IOException {
    try (ServerSocket deaf = listen();
        GcsStore impatient = storeIn(bucket).endpoint(addressOf(deaf)).timeout(TIMEOUT).build()) {
      assertThat(unknown(impatient.create("k", new byte[32 << 20])))
          .hasMessageContaining("timeout=300ms");
    }
  }

  @Test
  void givingUpOnAnExchangeHangsUp() throws Exception {
    try (ServerSocket silent = listen();
        GcsStore patient =
            storeIn(bucket).endpoint(addressOf(silent)).timeout(Duration.ofHours(1)).build()) {
      CompletableFuture<WriteResult> result = new CompletableFuture<>();
      Thread caller = new Thread(() -> result.complete(patient.create("k", OLD)));
      caller.start();

      try (Socket connection = silent.accept()) {
        connection.setSoTimeout(60_000);
        assertThat(connection.getInputStream().read()).isEqualTo('P');
        caller.interrupt();

        connection.getInputStream().transferTo(OutputStream.nullOutputStream());
      }
      assertThat(unknown(result.get())).hasMessageContaining("interrupted");
    }
  }

  @Test
  void fetchingATokenIsWithinTheDeadline() {
    GoogleCredentials stuck =
        new GoogleCredentials() {
          @Override
          public AccessToken refreshAccessToken() throws IOException {
            try {
              new CountDownLatch(1).await();
            } catch (InterruptedException e) {
              Thread.currentThread().interrupt();
            }
            throw new IOException("no token");
          }
        };

    try (GcsStore impatient = storeIn(bucket).credentials(stuck).timeout(TIMEOUT).build()) {
      assertThat(failure(UNAVAILABLE, () -> impatient.read("k"))).contains("timeout=300ms");
    }
  }

  private static ServerSocket listen() throws IOException {
    return new ServerSocket(0, 1, InetAddress.getByAddress(new byte[] {127, 0, 0, 1}));
  }

  private static URI addressOf(ServerSocket socket) {
    return URI.create("http://127.0.0.1:" + socket.getLocalPort());
  }
}
