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
import org.springframework.jdbc.datasource.DataSourceUtils;
import org.springframework.transaction.support.TransactionSynchronization;
import org.springframework.transaction.support.TransactionSynchronizationManager;

/** The outbox, on the connection of Spring's current transaction, and this replica's relay. */
public final class TransactionalOutbox implements PendingSends, SmartLifecycle {
  private final Outbox outbox;
  private final DataSource database;
  private final JdbcTemplate jdbc;
  private final Relay.Builder relays;
  private final boolean runsRelay;
  private volatile @Nullable Relay relay;

  public TransactionalOutbox(
      Outbox outbox, DataSource database, Relay.Builder relays, boolean runsRelay) {
    this.outbox = outbox;
    this.database = database;
    this.jdbc = new JdbcTemplate(database);
    this.relays = relays;
    this.runsRelay = runsRelay;
  }

  @Override
  public boolean isInTransaction() {
    // Spring still calls a transaction active while it tells its listeners that it has ended.
    if (!TransactionSynchronizationManager.isActualTransactionActive()
        || !TransactionSynchronizationManager.isSynchronizationActive()
        || TransactionSynchronizationManager.isCurrentTransactionReadOnly()) {
      return false;
    } else if (!TransactionSynchronizationManager.hasResource(database)) {
      throw new IllegalStateException(
          "this transaction is not on the outbox's DataSource, so a send cannot be part of it");
    }
    return !onConnection(Connection::getAutoCommit);
  }

  @Override
  public SendResult add(String queue, Message message) {
    Message identified = message.id().isPresent() ? message : message.withId(Message.newId());
    UUID id = onConnection(connection -> outbox.enqueue(connection, queue, identified));
    TransactionSynchronizationManager.registerSynchronization(new CommitIfLate());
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

  /** A row that an {@code afterCommit} callback adds has missed the commit, and needs its own. */
  private final class CommitIfLate implements TransactionSynchronization {
    private final Connection connection = DataSourceUtils.getConnection(database);
    private boolean inTime;

    @Override
    public void beforeCompletion() {
      inTime = true;
    }

    @Override
    public void afterCompletion(int status) {
      try {
        if (!inTime && status == STATUS_COMMITTED && !connection.getAutoCommit()) {
          connection.commit();
        }
      } catch (SQLException e) {
        throw new OkuriException("cannot commit a send that followed its transaction's commit", e);
      } finally {
        DataSourceUtils.releaseConnection(connection, database);
      }
    }
  }
}
