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
import io.okuri.support.SendGate;
import java.net.URISyntaxException;
import java.util.ArrayList;
import java.util.List;
import reactor.core.publisher.Mono;

/**
 * Copies a client's pipeline without its retries, and has each signed request pass its {@link
 * SendGate}.
 *
 * <p>A repeated conditional write can be refused because of its own first try, and a repeated read
 * may go to the account's secondary region, which lags.
 */
final class NoRetryPipeline {
  /** Asks a lent client to read a reply to its end, which frees its connection. */
  private static final String READ_EAGERLY = "azure-eagerly-read-response";

  private NoRetryPipeline() {}

  @SuppressWarnings("UnnecessaryMethodReference") // It hides the policy's class.
  static HttpPipeline of(HttpPipeline original) {
    List<HttpPipelinePolicy> policies = new ArrayList<>();

    for (int i = 0; i < original.getPolicyCount(); i++) {
      HttpPipelinePolicy policy = original.getPolicy(i);
      if (!(policy instanceof RequestRetryPolicy || policy instanceof RetryPolicy)) {
        // The SDK looks for a signer by its class. The rest are hidden from the builder, which
        // would reconfigure a tracing policy under its owner.
        policies.add(isSigner(policy) ? policy : policy::process);
      }
    }
    policies.add(NoRetryPipeline::beforeSending);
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

  private static Mono<HttpResponse> beforeSending(
      HttpPipelineCallContext call, HttpPipelineNextPolicy next) {
    try {
      call.getHttpRequest().getUrl().toURI();
    } catch (URISyntaxException repeatsTheSignature) {
      throw new IllegalArgumentException("the signature has a character that a URL cannot");
    }
    call.setData(READ_EAGERLY, true);
    return Mono.deferContextual(
        context -> {
          context.get(SendGate.class).pass();
          return next.process();
        });
  }
}
