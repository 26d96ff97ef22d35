package io.okuri.azure;

import com.azure.core.http.HttpPipeline;
import com.azure.core.http.HttpPipelineBuilder;
import com.azure.core.http.HttpPipelineCallContext;
import com.azure.core.http.HttpPipelineNextPolicy;
import com.azure.core.http.HttpResponse;
import com.azure.core.http.policy.AzureSasCredentialPolicy;
import com.azure.core.http.policy.BearerTokenAuthenticationPolicy;
import com.azure.core.http.policy.HttpPipelinePolicy;
import com.azure.core.http.policy.RetryPolicy;
import com.azure.storage.common.policy.RequestRetryPolicy;
import com.azure.storage.common.policy.StorageSharedKeyCredentialPolicy;
import java.net.URISyntaxException;
import java.util.ArrayList;
import java.util.List;
import reactor.core.publisher.Mono;

/**
 * Copies a client's pipeline without its retries, and tells a request that could not be signed from
 * one that failed on its way.
 *
 * <p>A repeated conditional write can be refused because of its own first try, and a repeated read
 * may go to the account's secondary region, which lags.
 */
final class NoRetryPipeline {
  /** There was nothing to sign a request with, so it was not sent. */
  static final class UnsignedException extends RuntimeException {
    private final boolean signedBefore;

    private UnsignedException(boolean signedBefore, Throwable cause) {
      super("the request could not be signed", cause);
      this.signedBefore = signedBefore;
    }

    /** Whether this is a failure to renew, which may pass, rather than a lack of set-up. */
    boolean signedBefore() {
      return signedBefore;
    }
  }

  private static final String SENT = "io.okuri.azure.sent";

  /** Asks a lent client to read a reply to its end, which frees its connection. */
  private static final String READ_EAGERLY = "azure-eagerly-read-response";

  private volatile boolean signedBefore;

  private NoRetryPipeline() {}

  @SuppressWarnings("UnnecessaryMethodReference") // It hides the policy's class.
  static HttpPipeline of(HttpPipeline original) {
    NoRetryPipeline watch = new NoRetryPipeline();
    List<HttpPipelinePolicy> policies = new ArrayList<>();
    policies.add(watch::beforeSigning);
    for (int i = 0; i < original.getPolicyCount(); i++) {
      HttpPipelinePolicy policy = original.getPolicy(i);
      if (!(policy instanceof RequestRetryPolicy || policy instanceof RetryPolicy)) {
        // The SDK looks for a signer by its class. The rest are hidden from the builder, which
        // would reconfigure a tracing policy under its owner.
        policies.add(isSigner(policy) ? policy : policy::process);
      }
    }
    policies.add(watch::beforeSending);
    return new HttpPipelineBuilder()
        .policies(policies.toArray(HttpPipelinePolicy[]::new))
        .httpClient(original.getHttpClient())
        .tracer(original.getTracer())
        .build();
  }

  private static boolean isSigner(HttpPipelinePolicy policy) {
    return policy instanceof StorageSharedKeyCredentialPolicy
        || policy instanceof AzureSasCredentialPolicy
        || policy instanceof BearerTokenAuthenticationPolicy;
  }

  private Mono<HttpResponse> beforeSigning(
      HttpPipelineCallContext call, HttpPipelineNextPolicy next) {
    return Mono.defer(next::process)
        .onErrorMap(e -> call.getData(SENT).isEmpty(), e -> new UnsignedException(signedBefore, e));
  }

  private Mono<HttpResponse> beforeSending(
      HttpPipelineCallContext call, HttpPipelineNextPolicy next) {
    try {
      call.getHttpRequest().getUrl().toURI();
    } catch (URISyntaxException repeatsTheSignature) {
      throw new IllegalArgumentException("the signature has a character that a URL cannot");
    }
    signedBefore = true;
    call.setData(SENT, true);
    call.setData(READ_EAGERLY, true);
    return next.process();
  }
}
