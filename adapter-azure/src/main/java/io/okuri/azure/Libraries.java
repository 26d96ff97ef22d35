package io.okuri.azure;

import com.azure.storage.blob.BlobServiceVersion;
import io.okuri.support.RequiredLibrary;
import org.apache.hc.client5.http.config.ConnectionConfig;

/** What a client of the store's own needs of the class path. */
final class Libraries {
  private Libraries() {}

  static void check() {
    RequiredLibrary.check(
        "azure",
        new RequiredLibrary(
            "com.azure:azure-storage-blob", "12.28.0", () -> BlobServiceVersion.V2024_11_04),
        new RequiredLibrary(
            "org.apache.httpcomponents.client5:httpclient5",
            "5.2.1",
            () -> ConnectionConfig.class));
  }
}
