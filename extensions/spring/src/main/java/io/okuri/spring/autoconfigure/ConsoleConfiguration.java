package io.okuri.spring.autoconfigure;

import io.okuri.Okuri;
import io.okuri.console.ConsoleOptions;
import io.okuri.console.ConsoleServlet;
import io.okuri.spring.queue.ConfigurationException;
import org.springframework.boot.autoconfigure.condition.ConditionalOnMissingBean;
import org.springframework.boot.autoconfigure.condition.ConditionalOnProperty;
import org.springframework.boot.autoconfigure.condition.ConditionalOnWebApplication;
import org.springframework.boot.web.servlet.ServletRegistrationBean;
import org.springframework.context.annotation.Bean;
import org.springframework.context.annotation.Configuration;

/** Mounts the console, behind whatever filters the application has. */
@Configuration(proxyBeanMethods = false)
@ConditionalOnProperty("okuri.console.enabled")
@ConditionalOnWebApplication(type = ConditionalOnWebApplication.Type.SERVLET)
final class ConsoleConfiguration {
  @Bean
  @ConditionalOnMissingBean(name = "okuriConsole")
  ServletRegistrationBean<ConsoleServlet> okuriConsole(Okuri node, OkuriProperties properties) {
    OkuriProperties.Console console = properties.console();
    if (!console.path().matches("(/[^/*]+)+/?")) {
      throw new ConfigurationException("okuri.console.path: give a path such as /admin/queues");
    }
    ConsoleOptions options =
        ConsoleOptions.defaults()
            .withReadOnly(console.readOnly())
            .withHideBodies(console.hideBodies());
    return new ServletRegistrationBean<>(
        new ConsoleServlet(node, options), console.path().replaceFirst("/?$", "/*"));
  }
}
