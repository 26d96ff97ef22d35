package io.okuri.gcs;

import io.okuri.support.RequiredLibrary;
import org.apache.http.client.config.RequestConfig;

/** What a client of the store's own needs of the class path. */
final class Libraries {
  private Libraries() {}

  static void check() {
    RequiredLibrary.check(
        "gs",
        new RequiredLibrary(
            "org.apache.httpcomponents:httpclient",
            "4.5.8",
            () -> RequestConfig.custom().setNormalizeUri(false)));
  }
}
