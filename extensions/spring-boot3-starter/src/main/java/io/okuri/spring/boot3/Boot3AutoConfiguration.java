package io.okuri.spring.boot3;

import com.fasterxml.jackson.databind.ObjectMapper;
import io.okuri.Okuri;
import io.okuri.spring.PayloadCodec;
import io.okuri.spring.autoconfigure.OkuriHealth;
import io.okuri.spring.worker.ApplicationWorkers;
import org.springframework.beans.factory.ObjectProvider;
import org.springframework.boot.actuate.autoconfigure.health.ConditionalOnEnabledHealthIndicator;
import org.springframework.boot.actuate.health.Health;
import org.springframework.boot.actuate.health.HealthIndicator;
import org.springframework.boot.autoconfigure.AutoConfiguration;
import org.springframework.boot.autoconfigure.condition.ConditionalOnClass;
import org.springframework.boot.autoconfigure.condition.ConditionalOnMissingBean;
import org.springframework.context.annotation.Bean;
import org.springframework.context.annotation.Configuration;

/** JSON and health, whose packages differ between versions of Boot. */
@AutoConfiguration
public final class Boot3AutoConfiguration {
  Boot3AutoConfiguration() {}

  @Bean
  @ConditionalOnMissingBean
  PayloadCodec okuriPayloadCodec(ObjectProvider<ObjectMapper> mapper) {
    return new Jackson2Codec(mapper.getIfAvailable(ObjectMapper::new));
  }

  @Configuration(proxyBeanMethods = false)
  @ConditionalOnClass({HealthIndicator.class, ConditionalOnEnabledHealthIndicator.class})
  @ConditionalOnEnabledHealthIndicator("okuri")
  static class HealthConfiguration {
    @Bean
    @ConditionalOnMissingBean(name = "okuriHealthIndicator")
    HealthIndicator okuriHealthIndicator(Okuri node, ApplicationWorkers workers) {
      return () -> {
        OkuriHealth health = OkuriHealth.of(node, workers);
        return (health.up() ? Health.up() : Health.down()).withDetails(health.details()).build();
      };
    }
  }
}
