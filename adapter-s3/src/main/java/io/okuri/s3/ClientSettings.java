package io.okuri.s3;

import static java.util.Objects.requireNonNullElse;

import io.okuri.support.Causes;
import io.okuri.support.Checks;
import io.okuri.support.ConnectionLimits;
import io.okuri.support.HttpProxy;
import io.okuri.support.PrivateCa;
import io.okuri.support.Route;
import io.okuri.support.S3Dialect;
import java.net.URI;
import java.net.URL;
import java.nio.file.Path;
import java.time.Duration;
import java.util.List;
import java.util.Objects;
import java.util.Optional;
import java.util.stream.Stream;
import javax.net.ssl.TrustManager;
import org.jspecify.annotations.Nullable;
import software.amazon.awssdk.auth.credentials.AwsCredentialsProvider;
import software.amazon.awssdk.awscore.endpoint.AwsClientEndpointProvider;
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
import software.amazon.awssdk.services.s3.S3Utilities;

/** Builds the SDK client when the caller supplies none. A null setting was not set. */
record ClientSettings(
    @Nullable URI endpoint,
    @Nullable Region region,
    @Nullable Boolean pathStyle,
    @Nullable AwsCredentialsProvider credentials,
    @Nullable Path caFile,
    @Nullable URI proxy,
    List<ExecutionInterceptor> interceptors) {

  boolean isEmpty() {
    return interceptors.isEmpty()
        && Stream.of(endpoint, region, pathStyle, credentials, caFile, proxy)
            .allMatch(Objects::isNull);
  }

  ClientHandle connect(S3Dialect dialect, String bucket, Duration timeout) {
    Optional<URI> server = Optional.ofNullable(endpoint).or(ClientSettings::configuredEndpoint);
    Region signingRegion = region != null ? region : findRegion(server.isPresent());
    Route route =
        server
            .map(address -> Route.to(address, proxy))
            .orElseGet(() -> routeToAmazon(bucket, signingRegion));
    Apache5HttpClient.Builder http = httpClient(route, timeout);
    S3ClientBuilder builder =
        S3Client.builder()
            .httpClientBuilder(defaults -> new IdentityEncoding(http.buildWithDefaults(defaults)))
            .region(signingRegion)
            .forcePathStyle(requireNonNullElse(pathStyle, server.isPresent()))
            .credentialsProvider(new CredentialsWrapper(credentials, dialect, timeout))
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
    // Dual-stack and FIPS choose among Amazon's hosts, and the SDK refuses either with an endpoint.
    server.ifPresent(
        address -> builder.endpointOverride(address).dualstackEnabled(false).fipsEnabled(false));
    return ClientHandle.owned(builder.build(), route);
  }

  /** What the SDK would take from {@code AWS_ENDPOINT_URL} or a profile, without telling. */
  private static Optional<URI> configuredEndpoint() {
    String name = "AWS_ENDPOINT_URL";
    try {
      return AwsClientEndpointProvider.builder()
          .serviceEndpointOverrideEnvironmentVariable(name + "_S3")
          .serviceEndpointOverrideSystemProperty("aws.endpointUrlS3")
          .serviceProfileProperty("s3")
          .resolveFromOverrides()
          .map(address -> Checks.http(name, address));
    } catch (SdkClientException e) {
      throw new IllegalArgumentException(Causes.oneLine(String.valueOf(e.getMessage())));
    }
  }

  /** Whether a proxy applies depends on the bucket's host, which the SDK works out. */
  private Route routeToAmazon(String bucket, Region home) {
    URL object =
        S3Utilities.builder().region(home).build().getUrl(url -> url.bucket(bucket).key("k"));
    return Route.to(URI.create("https://" + object.getHost()), proxy).named("S3 in " + home);
  }

  private static Region findRegion(boolean hasEndpoint) {
    if (hasEndpoint) {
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

  private Apache5HttpClient.Builder httpClient(Route route, Duration timeout) {
    ProxyConfiguration.Builder through =
        ProxyConfiguration.builder()
            .useSystemPropertyValues(false)
            .useEnvironmentVariableValues(false)
            .endpoint(route.proxy().map(HttpProxy::address).orElse(null));
    route
        .proxy()
        .flatMap(HttpProxy::login)
        .ifPresent(
            login ->
                through
                    .username(login.user())
                    .password(login.password())
                    .preemptiveBasicAuthenticationEnabled(true));
    Apache5HttpClient.Builder http =
        Apache5HttpClient.builder()
            .proxyConfiguration(through.build())
            .maxConnections(ConnectionLimits.MAX_CONNECTIONS)
            .connectionMaxIdleTime(ConnectionLimits.MAX_IDLE)
            .connectionTimeout(ConnectionLimits.connectTimeout(timeout))
            .connectionAcquisitionTimeout(timeout)
            .socketTimeout(timeout);
    if (caFile != null) {
      TrustManager[] trust = {PrivateCa.trustOnly(caFile)};
      http.tlsTrustManagersProvider(() -> trust);
    }
    return http;
  }
}
