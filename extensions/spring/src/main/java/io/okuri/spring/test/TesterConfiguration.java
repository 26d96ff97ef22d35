package io.okuri.spring.test;

import io.okuri.Okuri;
import io.okuri.local.ManualClock;
import io.okuri.local.MemoryStore;
import io.okuri.spi.ConditionalObjectStore;
import io.okuri.spring.OkuriOptionsCustomizer;
import io.okuri.spring.queue.PendingSends;
import io.okuri.spring.worker.ApplicationWorkers;
import java.util.Optional;
import org.springframework.context.annotation.Bean;
import org.springframework.context.annotation.Lazy;
import org.springframework.context.annotation.Primary;

/** It has no {@code @Configuration}, so that no component scan finds it. */
final class TesterConfiguration {
  private final ManualClock clock = new ManualClock();

  @Bean
  @Primary
  ConditionalObjectStore okuriTestStore() {
    return new MemoryStore();
  }

  @Bean
  OkuriOptionsCustomizer okuriTestClock() {
    return options -> options.withClock(clock);
  }

  @Bean
  @Lazy(false)
  OkuriTester okuriTester(Okuri node, ApplicationWorkers workers, Optional<PendingSends> outbox) {
    workers.startNone();
    return new OkuriTester(node, clock, workers, outbox);
  }
}
