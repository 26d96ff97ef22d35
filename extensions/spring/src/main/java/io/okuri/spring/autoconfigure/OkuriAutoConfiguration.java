package io.okuri.spring.autoconfigure;

import io.micrometer.core.instrument.MeterRegistry;
import io.micrometer.observation.ObservationRegistry;
import io.okuri.HandlerInterceptor;
import io.okuri.Okuri;
import io.okuri.OkuriListener;
import io.okuri.OkuriOptions;
import io.okuri.QueueName;
import io.okuri.micrometer.OkuriMetrics;
import io.okuri.micrometer.OkuriObservations;
import io.okuri.spi.ConditionalObjectStore;
import io.okuri.spring.OkuriOptionsCustomizer;
import io.okuri.spring.OkuriTemplate;
import io.okuri.spring.PayloadCodec;
import io.okuri.spring.queue.ApplicationQueues;
import io.okuri.spring.queue.ConfigurationException;
import io.okuri.spring.queue.DefaultOkuriTemplate;
import io.okuri.spring.queue.Payloads;
import io.okuri.spring.queue.PendingSends;
import io.okuri.spring.worker.ApplicationWorkers;
import io.okuri.spring.worker.RecurringJobs;
import io.okuri.spring.worker.WorkerFactory;
import io.okuri.spring.worker.WorkerMethods;
import java.util.Optional;
import org.springframework.beans.factory.ObjectProvider;
import org.springframework.beans.factory.config.ConfigurableListableBeanFactory;
import org.springframework.boot.autoconfigure.AutoConfiguration;
import org.springframework.boot.autoconfigure.condition.ConditionalOnBean;
import org.springframework.boot.autoconfigure.condition.ConditionalOnMissingBean;
import org.springframework.boot.context.properties.EnableConfigurationProperties;
import org.springframework.context.annotation.Bean;
import org.springframework.context.annotation.Import;
import org.springframework.core.env.Environment;

/** The node, its queues and workers, and the template. Each starter adds JSON and health. */
@AutoConfiguration(
    afterName = {
      "org.springframework.boot.actuate.autoconfigure.metrics.CompositeMeterRegistryAutoConfiguration",
      "org.springframework.boot.micrometer.metrics.autoconfigure.CompositeMeterRegistryAutoConfiguration"
    })
@EnableConfigurationProperties(OkuriProperties.class)
@Import({DatabaseConfiguration.class, ConsoleConfiguration.class})
public final class OkuriAutoConfiguration {
  private static final int FIRST_JAVA_WITH_VIRTUAL_THREADS = 21;

  OkuriAutoConfiguration() {}

  @Bean
  @ConditionalOnMissingBean
  Okuri okuri(
      OkuriProperties properties,
      ObjectProvider<ConditionalObjectStore> stores,
      ObjectProvider<OkuriListener> listeners,
      ObjectProvider<OkuriOptionsCustomizer> customizers) {
    OkuriOptions options = properties.nodeOptions().withListener(allOf(listeners));
    for (OkuriOptionsCustomizer customizer : customizers.orderedStream().toList()) {
      options = customizer.customize(options);
    }
    ConditionalObjectStore store = stores.getIfAvailable();
    return store != null ? Okuri.open(store, options) : open(properties, options);
  }

  @Bean
  @ConditionalOnBean(MeterRegistry.class)
  @ConditionalOnMissingBean
  OkuriMetrics okuriMetrics(MeterRegistry registry) {
    return new OkuriMetrics(registry);
  }

  @Bean
  @ConditionalOnMissingBean
  OkuriObservations okuriObservations(ObjectProvider<ObservationRegistry> registry) {
    return new OkuriObservations(registry.getIfAvailable(() -> ObservationRegistry.NOOP));
  }

  @Bean
  @ConditionalOnMissingBean
  ApplicationQueues okuriQueues(
      Okuri node,
      OkuriProperties properties,
      ObjectProvider<OkuriMetrics> metrics,
      ConfigurableListableBeanFactory beans,
      Environment environment) {
    return new ApplicationQueues(
        node,
        properties.queueOptions(WorkerMethods.queuesOf(beans, environment)),
        queue -> metrics.ifAvailable(all -> all.watch(queue)));
  }

  @Bean
  @ConditionalOnMissingBean
  OkuriTemplate okuriTemplate(
      ApplicationQueues queues,
      PayloadCodec codec,
      OkuriObservations observed,
      Optional<PendingSends> outbox,
      OkuriProperties properties) {
    if (properties.outbox().enabled() && outbox.isEmpty()) {
      throw new ConfigurationException("okuri.outbox.enabled: it needs spring-boot-starter-jdbc");
    }
    return new DefaultOkuriTemplate(queues, new Payloads(codec), observed, outbox);
  }

  @Bean
  @ConditionalOnMissingBean
  ApplicationWorkers okuriWorkers(
      ConfigurableListableBeanFactory beans,
      Environment environment,
      OkuriProperties properties,
      ApplicationQueues queues,
      PayloadCodec codec,
      OkuriObservations observed,
      ObjectProvider<HandlerInterceptor> interceptors) {
    WorkerMethods methods = new WorkerMethods(beans, environment, queues, new Payloads(codec));
    boolean virtualThreads =
        environment.getProperty("spring.threads.virtual.enabled", Boolean.class, false)
            && Runtime.version().feature() >= FIRST_JAVA_WITH_VIRTUAL_THREADS;
    return new ApplicationWorkers(
        methods,
        new RecurringJobs(methods, recurringQueue(properties, environment)),
        new WorkerFactory(
            queues,
            new PropertyWorkerSettings(properties),
            observed,
            interceptors.orderedStream().toList(),
            virtualThreads));
  }

  static OkuriListener allOf(ObjectProvider<OkuriListener> listeners) {
    return listeners.orderedStream().reduce(OkuriListener::andThen).orElse(new OkuriListener() {});
  }

  private static Okuri open(OkuriProperties properties, OkuriOptions options) {
    String url = properties.store();
    if (url == null || url.isBlank()) {
      throw new ConfigurationException(
          "okuri has no store. Set the property okuri.store, or the variable OKURI_STORE, to a"
              + " bucket such as s3://bucket/prefix. To try it out, a directory will do:"
              + " okuri.store=./queues");
    }
    return ConfigurationException.blaming(
        options.peers().isPresent() ? "okuri.store or okuri.peers" : "okuri.store",
        () -> Okuri.open(url, options));
  }

  private static String recurringQueue(OkuriProperties properties, Environment environment) {
    String named = properties.recurringQueue();
    if (named != null) {
      return ConfigurationException.blaming("okuri.recurring-queue", () -> new QueueName(named))
          .value();
    }
    String application = environment.getProperty("spring.application.name", "application");
    return application.replaceAll("[^A-Za-z0-9_-]", "-") + "-recurring";
  }
}
