package io.okuri.spring.worker;

import static io.okuri.spring.worker.WorkerSignature.require;

import io.okuri.HandlerInterceptor;
import io.okuri.QueueName;
import io.okuri.spring.OkuriWorker;
import io.okuri.spring.queue.ApplicationQueues;
import io.okuri.spring.queue.ConfigurationException;
import io.okuri.spring.queue.Payloads;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.function.UnaryOperator;
import java.util.stream.Stream;
import org.springframework.beans.factory.NoSuchBeanDefinitionException;
import org.springframework.beans.factory.UnsatisfiedDependencyException;
import org.springframework.beans.factory.config.ConfigurableListableBeanFactory;
import org.springframework.core.env.Environment;

/** Turns the methods that have {@link OkuriWorker} into workers' definitions. */
public record WorkerMethods(
    ConfigurableListableBeanFactory beans,
    Environment environment,
    ApplicationQueues queues,
    Payloads payloads) {

  /** The workers' queues, as far as they can be told before any bean is made. */
  public static List<String> queuesOf(
      ConfigurableListableBeanFactory beans, Environment environment) {
    return Stream.of(beans.getBeanNamesForType(Object.class, true, false))
        .flatMap(
            name ->
                BeanMethod.annotated(beans.getType(name, false), OkuriWorker.class)
                    .values()
                    .stream())
        .map(worker -> environment.resolvePlaceholders(worker.queue()))
        .toList();
  }

  /** Also declares their queues. */
  List<WorkerDefinition> define() {
    Map<String, BeanMethod<?>> byQueue = new HashMap<>();
    return BeanMethod.findAll(beans, OkuriWorker.class).stream()
        .map(
            method ->
                ConfigurationException.blaming(method.toString(), () -> define(method, byQueue)))
        .toList();
  }

  private WorkerDefinition define(
      BeanMethod<OkuriWorker> method, Map<String, BeanMethod<?>> byQueue) {
    OkuriWorker asked = method.annotation();
    String queue = new QueueName(resolve(asked.queue())).value();
    BeanMethod<?> rival = byQueue.putIfAbsent(queue, method);
    require(
        rival == null, "each would get only some of the messages of " + queue + ", with " + rival);
    WorkerSignature signature = WorkerSignature.of(method.declared(), method.owner());
    require(signature.batch() || asked.batchSize() == 0, "it has a batchSize, but takes no List");
    queues.declare(queue, UnaryOperator.identity());
    return new WorkerDefinition(
        method.toString(),
        queue,
        signature.batch(),
        asked.concurrency(),
        asked.batchSize(),
        handlerOf(method, signature, queue),
        inbox(resolve(asked.inbox()), signature));
  }

  MethodHandler handlerOf(BeanMethod<?> method, WorkerSignature signature, String queue) {
    return new MethodHandler(method, signature, payloads, () -> queues.get(queue));
  }

  String resolve(String text) {
    return environment.resolveRequiredPlaceholders(text);
  }

  private List<HandlerInterceptor> inbox(String consumer, WorkerSignature signature) {
    if (consumer.isEmpty()) {
      return List.of();
    }
    require(
        !signature.batch() && !signature.async(),
        "an inbox needs one message in one transaction, so it takes no batch and no future");
    try {
      return List.of(beans.getBean(Inboxes.class).interceptor(consumer));
    } catch (NoSuchBeanDefinitionException | UnsatisfiedDependencyException e) {
      throw new IllegalArgumentException(
          "an inbox needs spring-boot-starter-jdbc and one DataSource. "
              + e.getMostSpecificCause().getMessage(),
          e);
    }
  }
}
