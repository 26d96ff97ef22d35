package io.okuri.spring;

import io.okuri.JobStatus;
import io.okuri.local.MemoryStore;
import io.okuri.spi.ConditionalObjectStore;
import java.time.Duration;
import java.util.ArrayList;
import java.util.List;
import java.util.UUID;
import org.junit.jupiter.api.AfterEach;
import org.springframework.boot.autoconfigure.EnableAutoConfiguration;
import org.springframework.boot.builder.SpringApplicationBuilder;
import org.springframework.context.ConfigurableApplicationContext;
import org.springframework.context.support.GenericApplicationContext;

/** Starts real Boot applications, which share a store in memory, and closes them afterwards. */
abstract class Applications {
  static final Duration PATIENCE = Duration.ofSeconds(60);

  static final String NO_DATABASE =
      "spring.autoconfigure.exclude=org.springframework.boot.autoconfigure.jdbc.DataSourceAutoConfiguration,"
          + "org.springframework.boot.jdbc.autoconfigure.DataSourceAutoConfiguration";

  @EnableAutoConfiguration
  static class Base {}

  /** Null for an application that is to open {@code okuri.store}. */
  ConditionalObjectStore store = new MemoryStore();

  final List<String> properties =
      new ArrayList<>(
          List.of(
              NO_DATABASE,
              "spring.main.web-application-type=none",
              "okuri.linger=0",
              "okuri.idle-poll=50ms",
              "logging.level.root=warn"));

  OkuriTemplate okuri;

  private final List<ConfigurableApplicationContext> started = new ArrayList<>();

  /** Takes classes of beans, and more properties. */
  ConfigurableApplicationContext start(Object... parts) {
    SpringApplicationBuilder application =
        new SpringApplicationBuilder(Base.class)
            .registerShutdownHook(false)
            .properties("spring.main.banner-mode=off")
            .properties(properties.toArray(String[]::new));
    List<Class<?>> beans = new ArrayList<>();
    for (Object part : parts) {
      if (part instanceof Class<?> type) {
        beans.add(type);
      } else {
        application.properties((String) part);
      }
    }
    ConfigurableApplicationContext context =
        application
            .initializers(
                (GenericApplicationContext empty) -> {
                  beans.forEach(type -> empty.registerBean(type));
                  if (store != null) {
                    empty.getBeanFactory().registerSingleton("store", store);
                  }
                })
            .run();
    started.add(context);
    okuri = context.getBean(OkuriTemplate.class);
    return context;
  }

  /** The messages of a failed start-up's exception and of its causes. */
  String failureOf(Object... parts) {
    try {
      start(parts);
    } catch (RuntimeException e) {
      StringBuilder all = new StringBuilder();
      for (Throwable link = e; link != null; link = link.getCause()) {
        all.append(link.getMessage()).append('\n');
      }
      return all.toString();
    }
    throw new AssertionError("the application started");
  }

  JobStatus finished(String queue, UUID id) {
    return okuri.awaitJob(queue, id, PATIENCE).join().orElseThrow();
  }

  @AfterEach
  void closeAll() {
    started.forEach(ConfigurableApplicationContext::close);
  }
}
