package io.okuri.s3;

import io.okuri.support.RequiredLibrary;
import java.util.List;
import java.util.function.Function;
import java.util.function.Supplier;
import org.apache.hc.client5.http.ssl.TlsSocketStrategy;
import org.apache.hc.core5.http.config.Http1Config;
import org.apache.hc.core5.http.impl.io.DefaultHttpRequestWriterFactory;
import software.amazon.awssdk.awscore.endpoint.AwsClientEndpointProvider;
import software.amazon.awssdk.core.exception.SdkException;
import software.amazon.awssdk.services.s3.S3Configuration;
import software.amazon.awssdk.services.s3.model.PutObjectRequest;

/** What the store needs of the class path. */
final class Libraries {
  private Libraries() {}

  static void checkForOwnClient(String scheme) {
    RequiredLibrary.check(
        scheme,
        sdk(
            () ->
                List.of(
                    S3Configuration.builder().expectContinueThresholdInBytes(0L),
                    (Function<AwsClientEndpointProvider.Builder, ?>)
                        AwsClientEndpointProvider.Builder::resolveFromOverrides)),
        new RequiredLibrary(
            "org.apache.httpcomponents.client5:httpclient5", "5.4", () -> TlsSocketStrategy.class),
        new RequiredLibrary(
            "org.apache.httpcomponents.core5:httpcore5",
            "5.3",
            () -> new DefaultHttpRequestWriterFactory(Http1Config.DEFAULT)));
  }

  static void checkForLentClient(String scheme) {
    RequiredLibrary.check(
        scheme,
        sdk(
            () ->
                List.of(
                    PutObjectRequest.builder().ifMatch("*"),
                    SdkException.builder().numAttempts(1))));
  }

  private static RequiredLibrary sdk(Supplier<?> probe) {
    return new RequiredLibrary("software.amazon.awssdk:bom", "2.59.7", probe);
  }
}
