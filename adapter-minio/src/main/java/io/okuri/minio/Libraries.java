package io.okuri.minio;

import io.minio.Http;
import io.okuri.support.RequiredLibrary;
import okhttp3.OkHttpClient;

/** What the store needs of the class path. */
final class Libraries {
  private Libraries() {}

  static void check() {
    RequiredLibrary.check(
        "minio",
        new RequiredLibrary("io.minio:minio", "9.0.4", () -> Http.StatusRetryInterceptor.class),
        new RequiredLibrary(
            "com.squareup.okhttp3:okhttp",
            "5.0.0",
            () -> new OkHttpClient.Builder().fastFallback(false)),
        new RequiredLibrary("com.squareup.okio:okio-jvm", "3.16.0", () -> okio.Socket.class));
  }
}
