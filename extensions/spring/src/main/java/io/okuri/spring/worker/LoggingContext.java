package io.okuri.spring.worker;

import io.okuri.HandlerInterceptor;
import io.okuri.Job;
import java.util.concurrent.CompletionStage;
import org.slf4j.MDC;

/** Puts a job's queue and id in the logging context. A batch has its first job's id. */
final class LoggingContext implements HandlerInterceptor {
  @Override
  @SuppressWarnings("try")
  public CompletionStage<?> intercept(Call call) throws Exception {
    Job job = call.jobs().get(0);
    try (MDC.MDCCloseable queue = MDC.putCloseable("okuriQueue", job.queue().value());
        MDC.MDCCloseable id = MDC.putCloseable("okuriJobId", job.id().toString())) {
      return call.proceed();
    }
  }
}
