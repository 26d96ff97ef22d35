package io.okuri;

import java.util.List;
import java.util.concurrent.Callable;
import java.util.concurrent.CompletionStage;

/**
 * Runs around each call of a worker's handler, on the handler's thread: for tracing, logging
 * context or a transaction.
 *
 * <pre>{@code
 * (jobs, handler) -> {
 *   try (var context = MDC.putCloseable("job", jobs.get(0).id().toString())) {
 *     return handler.call();
 *   }
 * }
 * }</pre>
 */
@FunctionalInterface
public interface HandlerInterceptor {
  /**
   * Calls the handler, and gives what is to settle the jobs. What this throws, or its stage fails
   * with, counts as the handler's own failure.
   *
   * @param jobs one, or a batch handler's batch
   * @param handler the next interceptor or the handler, as {@link Handler#begin} runs it. If it is
   *     not called, and the stage succeeds, the jobs are acked untried
   */
  CompletionStage<?> intercept(List<Job> jobs, Callable<CompletionStage<?>> handler)
      throws Exception;
}
