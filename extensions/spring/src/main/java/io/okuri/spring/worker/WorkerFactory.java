package io.okuri.spring.worker;

import io.okuri.HandlerInterceptor;
import io.okuri.MessageQueue;
import io.okuri.Worker;
import io.okuri.micrometer.OkuriObservations;
import io.okuri.spring.queue.ApplicationQueues;
import io.okuri.spring.queue.ConfigurationException;
import java.util.List;
import org.springframework.core.task.VirtualThreadTaskExecutor;

/**
 * Sets a worker up from its definition and the properties.
 *
 * @param interceptors the application's own, outermost first
 */
public record WorkerFactory(
    ApplicationQueues queues,
    WorkerSettings settings,
    OkuriObservations observed,
    List<HandlerInterceptor> interceptors,
    boolean virtualThreads) {

  Worker.Builder builderOf(WorkerDefinition definition, List<HandlerInterceptor> outermost) {
    MessageQueue queue = queues.get(definition.queue());
    Worker.Builder worker =
        ConfigurationException.blaming(definition.source(), () -> configured(queue, definition));
    outermost.forEach(worker::intercept);
    worker.intercept(new LoggingContext()).intercept(observed.interceptor());
    interceptors.forEach(worker::intercept);
    definition.interceptors().forEach(worker::intercept);
    return virtualThreads
        ? worker.executor(
            new VirtualThreadTaskExecutor("okuri-virtual-" + definition.queue() + "-"))
        : worker;
  }

  private Worker.Builder configured(MessageQueue queue, WorkerDefinition definition) {
    String name = definition.queue();
    int batch = definition.batch() ? settings.batchSize(name, definition.batchSize()) : 1;
    return settings.apply(
        name, definition.concurrency(), queue.batchWorker(batch, definition.handler()));
  }
}
