package io.okuri.minio;

import io.minio.credentials.Jwt;
import io.minio.credentials.WebIdentityProvider;
import io.okuri.fixtures.contract.NetworkContract;
import io.okuri.fixtures.contract.StsNetworkContract;
import io.okuri.fixtures.s3.MinioBucket;
import io.okuri.fixtures.s3.MinioExtension;
import io.okuri.spi.ConditionalObjectStore;
import io.okuri.spi.StoreUrl;
import io.okuri.support.PrivateCa;
import javax.net.ssl.X509TrustManager;
import okhttp3.OkHttpClient;
import org.junit.jupiter.api.extension.ExtendWith;

@ExtendWith(MinioExtension.class)
final class MinioNetworkTest extends NetworkContract {
  private final MinioBucket bucket;

  MinioNetworkTest(MinioBucket bucket) {
    super(bucket);
    this.bucket = bucket;
  }

  @Override
  protected ConditionalObjectStore open(StoreUrl url) {
    return TestStores.ADAPTER.open(url, bucket::credentials);
  }

  @Override
  protected ConditionalObjectStore open(StoreUrl url, TokenService tokens) {
    X509TrustManager trust = tokens.certificate().trust();
    OkHttpClient http =
        new OkHttpClient.Builder()
            .sslSocketFactory(PrivateCa.contextOf(trust).getSocketFactory(), trust)
            .build();
    return MinioStore.builder(url)
        .credentials(
            new WebIdentityProvider(
                () -> new Jwt("hunter2", 3_600),
                tokens.endpoint().toString(),
                null,
                null,
                null,
                null,
                http))
        .build();
  }

  /** MinIO's SDK keeps only the status. */
  @Override
  protected Refusal refusal() {
    return new Refusal(StsNetworkContract.DENIED, "403");
  }
}
