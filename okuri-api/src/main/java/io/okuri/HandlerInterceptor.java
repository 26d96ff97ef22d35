package io.okuri;

import java.util.List;
import java.util.concurrent.CompletionStage;

/**
 * Runs around each call of a worker's handler, on the handler's thread: for tracing, logging
 * context or a transaction.
 *
 * <pre>{@code
 * call -> {
 *   try (var context = MDC.putCloseable("job", call.jobs().get(0).id().toString())) {
 *     return call.proceed();
 *   }
 * }
 * }</pre>
 */
@FunctionalInterface
public interface HandlerInterceptor {
  /** One call of a handler, which has not been made yet. */
  interface Call {
    /** One job, or a batch handler's batch. */
    List<Job> jobs();

    /** Calls the next interceptor, or else the handler as {@link Handler#begin} does. */
    CompletionStage<?> proceed() throws Exception;
  }

  /**
   * Proceeds with the call, and returns the stage whose end settles the jobs. What this throws, or
   * its stage fails with, counts as the handler's own failure. If it does not proceed, and its
   * stage succeeds, the jobs are acked untried.
   */
  CompletionStage<?> intercept(Call call) throws Exception;
}
