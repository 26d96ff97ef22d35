package io.okuri.spring.boot4;

import io.okuri.Okuri;
import io.okuri.spring.PayloadCodec;
import io.okuri.spring.autoconfigure.OkuriHealth;
import io.okuri.spring.worker.ApplicationWorkers;
import org.springframework.beans.factory.ObjectProvider;
import org.springframework.boot.autoconfigure.AutoConfiguration;
import org.springframework.boot.autoconfigure.condition.ConditionalOnClass;
import org.springframework.boot.autoconfigure.condition.ConditionalOnMissingBean;
import org.springframework.boot.health.autoconfigure.contributor.ConditionalOnEnabledHealthIndicator;
import org.springframework.boot.health.contributor.Health;
import org.springframework.boot.health.contributor.HealthIndicator;
import org.springframework.context.annotation.Bean;
import org.springframework.context.annotation.Configuration;
import tools.jackson.databind.json.JsonMapper;

/** JSON and health, whose packages differ between versions of Boot. */
@AutoConfiguration
public final class Boot4AutoConfiguration {
  Boot4AutoConfiguration() {}

  @Bean
  @ConditionalOnMissingBean
  PayloadCodec okuriPayloadCodec(ObjectProvider<JsonMapper> mapper) {
    return new Jackson3Codec(mapper.getIfAvailable(JsonMapper::new));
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
