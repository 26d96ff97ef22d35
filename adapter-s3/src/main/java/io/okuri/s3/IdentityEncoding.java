package io.okuri.s3;

import software.amazon.awssdk.http.ExecutableHttpRequest;
import software.amazon.awssdk.http.HttpExecuteRequest;
import software.amazon.awssdk.http.SdkHttpClient;

/**
 * Asks for objects as they are stored, since whatever may compress a reply makes its ETag weak, and
 * a weak ETag satisfies no condition. The header is added here, after signing, because the same
 * front ends rewrite it before the signature is checked.
 */
record IdentityEncoding(SdkHttpClient http) implements SdkHttpClient {
  @Override
  public ExecutableHttpRequest prepareRequest(HttpExecuteRequest signed) {
    return http.prepareRequest(
        HttpExecuteRequest.builder()
            .request(signed.httpRequest().copy(r -> r.putHeader("Accept-Encoding", "identity")))
            .contentStreamProvider(signed.contentStreamProvider().orElse(null))
            .metricCollector(signed.metricCollector().orElse(null))
            .build());
  }

  @Override
  public String clientName() {
    return http.clientName();
  }

  @Override
  public void close() {
    http.close();
  }
}
