package io.okuri.s3;

import static java.util.Objects.requireNonNullElse;

import io.okuri.support.PrivateCa;
import io.okuri.support.S3Dialect;
import java.net.URI;
import java.nio.file.Path;
import java.time.Duration;
import java.util.Collections;
import java.util.List;
import java.util.Objects;
import java.util.stream.Stream;
import javax.net.ssl.TrustManager;
import org.jspecify.annotations.Nullable;
import software.amazon.awssdk.auth.credentials.AwsCredentialsProvider;
import software.amazon.awssdk.awscore.retry.AwsRetryStrategy;
import software.amazon.awssdk.core.checksums.RequestChecksumCalculation;
import software.amazon.awssdk.core.checksums.ResponseChecksumValidation;
import software.amazon.awssdk.core.exception.SdkClientException;
import software.amazon.awssdk.core.interceptor.ExecutionInterceptor;
import software.amazon.awssdk.http.apache5.Apache5HttpClient;
import software.amazon.awssdk.http.apache5.ProxyConfiguration;
import software.amazon.awssdk.regions.Region;
import software.amazon.awssdk.regions.providers.AwsProfileRegionProvider;
import software.amazon.awssdk.regions.providers.AwsRegionProviderChain;
import software.amazon.awssdk.regions.providers.DefaultAwsRegionProviderChain;
import software.amazon.awssdk.regions.providers.SystemSettingsRegionProvider;
import software.amazon.awssdk.services.s3.LegacyMd5Plugin;
import software.amazon.awssdk.services.s3.S3Client;
import software.amazon.awssdk.services.s3.S3ClientBuilder;

/** Builds the SDK client when the caller supplies none. A null setting was not set. */
record ClientSettings(
    @Nullable URI endpoint,
    @Nullable Region region,
    @Nullable Boolean pathStyle,
    @Nullable AwsCredentialsProvider credentials,
    @Nullable Path caFile,
    @Nullable URI proxy,
    List<ExecutionInterceptor> interceptors) {

  private static final Duration CONNECT_TIMEOUT = Duration.ofSeconds(3);

  /** Room for several nodes to share a store. Connections are opened only as they are needed. */
  private static final int MAX_CONNECTIONS = 128;

  boolean isEmpty() {
    return interceptors.isEmpty()
        && Stream.of(endpoint, region, pathStyle, credentials, caFile, proxy)
            .allMatch(Objects::isNull);
  }

  S3Client newClient(S3Dialect dialect, Duration timeout) {
    Apache5HttpClient.Builder http = httpClient(timeout);
    S3ClientBuilder builder =
        S3Client.builder()
            .httpClientBuilder(defaults -> new IdentityEncoding(http.buildWithDefaults(defaults)))
            .region(region != null ? region : findRegion())
            .forcePathStyle(requireNonNullElse(pathStyle, endpoint != null))
            .credentialsProvider(
                credentials != null
                    ? CredentialsWrapper.lent(credentials)
                    : CredentialsWrapper.defaultChain())
            // A repeated conditional write can be refused because of its own first try.
            .overrideConfiguration(
                config ->
                    config
                        .retryStrategy(AwsRetryStrategy.doNotRetry())
                        .executionInterceptors(interceptors))
            // A server that does not know the SDK's chunk framing and trailing checksums stores
            // them as part of the body.
            .requestChecksumCalculation(RequestChecksumCalculation.WHEN_REQUIRED)
            .responseChecksumValidation(ResponseChecksumValidation.WHEN_REQUIRED)
            .serviceConfiguration(
                config ->
                    config
                        .chunkedEncodingEnabled(false)
                        // MinIO hangs up after refusing a write, which fails that request or the
                        // next unless the write asked before sending its body.
                        .expectContinueEnabled(dialect.expectContinue())
                        .expectContinueThresholdInBytes(0L))
            // Older servers refuse a batch delete that has no Content-MD5.
            .addPlugin(LegacyMd5Plugin.create());
    if (endpoint != null) {
      builder.endpointOverride(endpoint);
    }
    return builder.build();
  }

  private Region findRegion() {
    if (endpoint != null) {
      // The SDK's own chain ends at EC2's metadata service, which knows nothing of this endpoint.
      return new AwsRegionProviderChain(
              new SystemSettingsRegionProvider(),
              new AwsProfileRegionProvider(),
              () -> Region.US_EAST_1)
          .getRegion();
    }
    try {
      return new DefaultAwsRegionProviderChain().getRegion();
    } catch (SdkClientException e) {
      throw new IllegalArgumentException(
          "no AWS region is set; add ?region= to the store's URL, or set AWS_REGION", e);
    }
  }

  private Apache5HttpClient.Builder httpClient(Duration timeout) {
    Apache5HttpClient.Builder http =
        Apache5HttpClient.builder()
            .maxConnections(MAX_CONNECTIONS)
            .connectionTimeout(Collections.min(List.of(CONNECT_TIMEOUT, timeout)))
            .connectionAcquisitionTimeout(timeout)
            .socketTimeout(timeout);
    if (caFile != null) {
      TrustManager[] trust = {PrivateCa.trustOnly(caFile)};
      http.tlsTrustManagersProvider(() -> trust);
    }
    if (proxy != null) {
      http.proxyConfiguration(
          ProxyConfiguration.builder()
              .endpoint(hostAndPort(proxy))
              .useSystemPropertyValues(false)
              .useEnvironmentVariableValues(false)
              .build());
    }
    return http;
  }

  /** The SDK silently goes round a proxy that has no port, and refuses one that ends in a slash. */
  static URI hostAndPort(URI proxy) {
    int defaultPort = proxy.getScheme().equals("https") ? 443 : 80;
    int port = proxy.getPort() > 0 ? proxy.getPort() : defaultPort;
    return URI.create(proxy.getScheme() + "://" + proxy.getHost() + ":" + port);
  }
}
