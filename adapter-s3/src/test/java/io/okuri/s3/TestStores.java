package io.okuri.s3;

import io.okuri.fixtures.contract.AdapterUnderTest;
import io.okuri.fixtures.s3.MinioBucket;
import io.okuri.spi.StoreUrl;
import software.amazon.awssdk.auth.credentials.StaticCredentialsProvider;
import software.amazon.awssdk.regions.Region;
import software.amazon.awssdk.services.s3.S3Client;
import software.amazon.awssdk.services.s3.S3ClientBuilder;

/** Stores with explicit credentials, region and endpoint. */
final class TestStores {
  static final AdapterUnderTest ADAPTER =
      (url, credentials) -> S3Store.builder(url).credentials(credentials::get).build();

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
}
