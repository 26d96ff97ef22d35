package io.okuri.spring.autoconfigure;

import io.okuri.Okuri;
import io.okuri.OkuriListener;
import io.okuri.jdbc.Inbox;
import io.okuri.jdbc.Outbox;
import io.okuri.jdbc.Relay;
import io.okuri.spring.queue.ConfigurationException;
import io.okuri.spring.queue.TransactionalOutbox;
import io.okuri.spring.worker.InboxTransactions;
import io.okuri.spring.worker.Inboxes;
import java.sql.SQLException;
import javax.sql.DataSource;
import org.springframework.beans.factory.ObjectProvider;
import org.springframework.boot.autoconfigure.condition.ConditionalOnClass;
import org.springframework.boot.autoconfigure.condition.ConditionalOnMissingBean;
import org.springframework.boot.autoconfigure.condition.ConditionalOnProperty;
import org.springframework.boot.sql.init.dependency.DependsOnDatabaseInitialization;
import org.springframework.context.annotation.Bean;
import org.springframework.context.annotation.Configuration;
import org.springframework.context.annotation.Lazy;
import org.springframework.jdbc.core.JdbcTemplate;
import org.springframework.transaction.PlatformTransactionManager;

/** The outbox if it is switched on, and the inbox once a worker asks for it. */
@Configuration(proxyBeanMethods = false)
@ConditionalOnClass(JdbcTemplate.class)
final class DatabaseConfiguration {
  @Bean
  @ConditionalOnProperty("okuri.outbox.enabled")
  @ConditionalOnMissingBean
  @DependsOnDatabaseInitialization // Or a migration tool would find its new schema in use.
  Outbox okuriOutbox(DataSource database, OkuriProperties properties) throws SQLException {
    OkuriProperties.Outbox settings = properties.outbox();
    Outbox outbox =
        ConfigurationException.blaming(
            "okuri.outbox.table", () -> Outbox.in(database, settings.table()));
    if (settings.createTable()) {
      outbox.createTable();
    }
    return outbox;
  }

  @Bean
  @ConditionalOnProperty("okuri.outbox.enabled")
  TransactionalOutbox okuriRelay(
      Outbox outbox,
      DataSource database,
      Okuri node,
      OkuriProperties properties,
      ObjectProvider<OkuriListener> listeners) {
    Relay.Builder relay =
        ConfigurationException.apply(
            outbox.relayTo(node).listener(OkuriAutoConfiguration.allOf(listeners)),
            "okuri.outbox.poll-interval",
            properties.outbox().pollInterval(),
            Relay.Builder::pollInterval);
    return new TransactionalOutbox(outbox, database, relay, properties.outbox().relay());
  }

  @Bean
  @Lazy
  @ConditionalOnMissingBean
  @DependsOnDatabaseInitialization
  Inbox okuriInbox(DataSource database, OkuriProperties properties) throws SQLException {
    OkuriProperties.Inbox settings = properties.inbox();
    Inbox inbox =
        ConfigurationException.blaming(
            "okuri.inbox.table", () -> Inbox.in(database, settings.table()));
    if (settings.createTable()) {
      inbox.createTable();
    }
    return inbox;
  }

  @Bean
  @Lazy
  Inboxes okuriInboxes(Inbox inbox, DataSource database, PlatformTransactionManager transactions) {
    return new InboxTransactions(inbox, database, transactions);
  }
}
