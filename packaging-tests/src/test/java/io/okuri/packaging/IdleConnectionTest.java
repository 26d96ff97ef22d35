package io.okuri.packaging;

import static io.okuri.StoreException.Kind.FORBIDDEN;
import static io.okuri.fixtures.contract.ContractSupport.failure;
import static org.assertj.core.api.Assertions.assertThat;

import com.google.cloud.NoCredentials;
import com.sun.net.httpserver.HttpServer;
import io.minio.credentials.StaticProvider;
import io.okuri.azure.AzureStore;
import io.okuri.gcs.GcsStore;
import io.okuri.minio.MinioStore;
import io.okuri.r2.R2Store;
import io.okuri.s3.S3Store;
import io.okuri.spi.ConditionalObjectStore;
import io.okuri.spi.StoreUrl;
import io.okuri.support.ConnectionLimits;
import java.net.InetAddress;
import java.net.InetSocketAddress;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.concurrent.atomic.AtomicInteger;
import org.junit.jupiter.api.Test;
import software.amazon.awssdk.auth.credentials.AwsBasicCredentials;
import software.amazon.awssdk.auth.credentials.AwsCredentialsProvider;

/**
 * A NAT gateway forgets an idle connection and says nothing, so a request on it would stall. All
 * five adapters are here, so that they share one wait.
 */
final class IdleConnectionTest {
  private final AtomicInteger clientPort = new AtomicInteger();

  @Test
  void aConnectionIsUsedAgainUnlessItHasBeenIdle() throws Exception {
    HttpServer server =
        HttpServer.create(
            new InetSocketAddress(InetAddress.getByAddress(new byte[] {127, 0, 0, 1}), 0), 0);
    server.createContext(
        "/",
        exchange -> {
          clientPort.set(exchange.getRemoteAddress().getPort());
          exchange.sendResponseHeaders(403, -1);
          exchange.close();
        });
    server.start();
    List<ConditionalObjectStore> stores = storesAt(server.getAddress().getPort());
    try {
      stores.forEach(this::portOfARequest); // Loads the classes, which can take seconds.
      Map<ConditionalObjectStore, Integer> ports = new HashMap<>();
      for (ConditionalObjectStore store : stores) {
        ports.put(store, portOfARequest(store));
        assertThat(portOfARequest(store)).as("%s, at once", store).isEqualTo(ports.get(store));
      }

      // The server itself would keep them for 30 seconds.
      Thread.sleep(ConnectionLimits.MAX_IDLE.plusSeconds(3).toMillis());

      assertThat(stores)
          .allSatisfy(store -> assertThat(portOfARequest(store)).isNotEqualTo(ports.get(store)));
    } finally {
      stores.forEach(ConditionalObjectStore::close);
      server.stop(0);
    }
  }

  private int portOfARequest(ConditionalObjectStore store) {
    failure(FORBIDDEN, () -> store.read("k"));
    return clientPort.get();
  }

  private static List<ConditionalObjectStore> storesAt(int port) {
    StoreUrl url = StoreUrl.parse("any://jobs?endpoint=http://127.0.0.1:" + port);
    AwsCredentialsProvider keys = () -> AwsBasicCredentials.create("key", "secret");
    return List.of(
        S3Store.builder(url).region("us-east-1").credentials(keys).build(),
        R2Store.builder(url).credentials(keys).build(),
        MinioStore.builder(url).credentials(new StaticProvider("key", "secret", null)).build(),
        GcsStore.builder(url).credentials(NoCredentials.getInstance()).build(),
        AzureStore.builder(url).connectionString("AccountName=me;AccountKey=a2V5").build());
  }
}
