package io.okuri.s3;

import static java.nio.charset.StandardCharsets.UTF_8;
import static org.assertj.core.api.Assertions.assertThat;

import io.okuri.fixtures.Fault;
import io.okuri.fixtures.MinioBucket;
import io.okuri.spi.StoreException;
import io.okuri.spi.StoreUrl;
import io.okuri.spi.Version;
import io.okuri.spi.WriteResult;
import org.junit.jupiter.api.Assertions;
import org.junit.jupiter.api.function.Executable;
import software.amazon.awssdk.auth.credentials.StaticCredentialsProvider;
import software.amazon.awssdk.regions.Region;
import software.amazon.awssdk.services.s3.S3Client;
import software.amazon.awssdk.services.s3.S3ClientBuilder;

/** Stores with explicit credentials, region and endpoint, and checks that several tests make. */
final class TestStores {
  static final byte[] OLD = "old".getBytes(UTF_8);
  static final byte[] NEW = "new".getBytes(UTF_8);

  private TestStores() {}

  static S3StoreBuilder storeIn(MinioBucket bucket) {
    return storeIn(bucket, "");
  }

  /** A store under {@code prod/}, with more URL options such as {@code &timeout=1s}. */
  static S3StoreBuilder storeIn(MinioBucket bucket, String options) {
    return S3Store.builder(StoreUrl.parse(bucket.storeUrl("prod") + options))
        .credentials(StaticCredentialsProvider.create(bucket.credentials()));
  }

  /** A client as an application would have it, with the SDK's defaults. */
  static S3ClientBuilder clientOf(MinioBucket bucket) {
    return S3Client.builder()
        .endpointOverride(bucket.endpoint())
        .forcePathStyle(true)
        .region(Region.of(MinioBucket.REGION))
        .credentialsProvider(StaticCredentialsProvider.create(bucket.credentials()));
  }

  static Fault error(int status, String code) {
    return new Fault.Answer(
        status, "<Error><Code>%s</Code><Message>Two\nlines</Message></Error>".formatted(code));
  }

  static Version applied(WriteResult result) {
    assertThat(result).isInstanceOf(WriteResult.Applied.class);
    return ((WriteResult.Applied) result).version();
  }

  static StoreException unknown(WriteResult result) {
    assertThat(result).isInstanceOf(WriteResult.Unknown.class);
    return ((WriteResult.Unknown) result).cause();
  }

  /** Expects a failure of one kind, and gives its message, which is always one line. */
  static String failure(StoreException.Kind kind, Executable call) {
    StoreException e = Assertions.assertThrows(StoreException.class, call);
    assertThat(e.kind()).as(e.getMessage()).isEqualTo(kind);
    assertThat(e.getMessage()).hasLineCount(1);
    return e.getMessage();
  }
}
