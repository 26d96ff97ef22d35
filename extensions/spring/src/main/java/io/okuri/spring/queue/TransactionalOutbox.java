package io.okuri.spring.queue;

import static java.util.Objects.requireNonNull;

import io.okuri.Message;
import io.okuri.OkuriException;
import io.okuri.SendResult;
import io.okuri.jdbc.Outbox;
import io.okuri.jdbc.Relay;
import java.sql.Connection;
import java.sql.SQLException;
import java.util.OptionalLong;
import java.util.UUID;
import javax.sql.DataSource;
import org.jspecify.annotations.Nullable;
import org.springframework.context.SmartLifecycle;
import org.springframework.jdbc.core.ConnectionCallback;
import org.springframework.jdbc.core.JdbcTemplate;
import org.springframework.transaction.support.TransactionSynchronizationManager;

/** The outbox, on the connection of Spring's current transaction, and this replica's relay. */
public final class TransactionalOutbox implements PendingSends, SmartLifecycle {
  private final Outbox outbox;
  private final JdbcTemplate jdbc;
  private final Relay.Builder relays;
  private final boolean runsRelay;
  private volatile @Nullable Relay relay;

  public TransactionalOutbox(
      Outbox outbox, DataSource database, Relay.Builder relays, boolean runsRelay) {
    this.outbox = outbox;
    this.jdbc = new JdbcTemplate(database);
    this.relays = relays;
    this.runsRelay = runsRelay;
  }

  @Override
  public boolean isInTransaction() {
    return TransactionSynchronizationManager.isActualTransactionActive();
  }

  @Override
  public SendResult add(String queue, Message message) {
    Message identified = message.id().isPresent() ? message : message.withId(Message.newId());
    UUID id = onConnection(connection -> outbox.enqueue(connection, queue, identified));
    return new SendResult(id, false, OptionalLong.empty());
  }

  @Override
  public boolean contains(String queue, UUID id) {
    return onConnection((Connection connection) -> outbox.contains(connection, queue, id));
  }

  @Override
  public long drain() {
    try {
      return relays.drain();
    } catch (SQLException e) {
      throw new OkuriException("cannot read the outbox", e);
    }
  }

  @Override
  public void start() {
    relay = relays.start();
  }

  @Override
  public void stop() {
    Relay running = relay;
    relay = null;
    if (running != null) {
      running.close();
    }
  }

  @Override
  public boolean isRunning() {
    return relay != null;
  }

  @Override
  public boolean isAutoStartup() {
    return runsRelay;
  }

  /** It stops after the workers and the web server, whose last transactions may have sends. */
  @Override
  public int getPhase() {
    return 0;
  }

  private <T> T onConnection(ConnectionCallback<T> action) {
    return requireNonNull(jdbc.execute(action));
  }
}
