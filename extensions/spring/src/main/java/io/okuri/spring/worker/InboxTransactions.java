package io.okuri.spring.worker;

import static java.util.Objects.requireNonNull;
import static java.util.concurrent.CompletableFuture.completedFuture;

import io.okuri.HandlerInterceptor;
import io.okuri.Job;
import io.okuri.jdbc.Inbox;
import java.util.concurrent.CompletionStage;
import javax.sql.DataSource;
import org.springframework.jdbc.core.ConnectionCallback;
import org.springframework.jdbc.core.JdbcTemplate;
import org.springframework.transaction.PlatformTransactionManager;
import org.springframework.transaction.TransactionDefinition;
import org.springframework.transaction.TransactionStatus;

/** Runs a handler in one of Spring's transactions, which also records its job in the inbox. */
public final class InboxTransactions implements Inboxes {
  private final Inbox inbox;
  private final JdbcTemplate jdbc;
  private final PlatformTransactionManager transactions;

  public InboxTransactions(
      Inbox inbox, DataSource database, PlatformTransactionManager transactions) {
    this.inbox = inbox;
    this.jdbc = new JdbcTemplate(database);
    this.transactions = transactions;
  }

  @Override
  public HandlerInterceptor interceptor(String consumer) {
    var unused = inbox.handler(consumer, (connection, message) -> {}); // It refuses a bad name.
    return call -> handleOnce(consumer, call);
  }

  private CompletionStage<?> handleOnce(String consumer, HandlerInterceptor.Call call)
      throws Exception {
    Job job = call.jobs().get(0);
    TransactionStatus transaction =
        transactions.getTransaction(TransactionDefinition.withDefaults());
    CompletionStage<?> done;
    try {
      done = record(consumer, job) ? call.proceed() : completedFuture(null);
      if (job.failure().isPresent()) {
        transaction.setRollbackOnly();
      } else if (record(consumer, job)) {
        // After a swallowed SQL error a commit would silently roll back, but this statement fails.
        throw new IllegalStateException("the method rolled back the transaction. Throw instead");
      }
    } catch (Exception | Error failure) {
      transactions.rollback(transaction);
      throw failure;
    }
    transactions.commit(transaction);
    return done;
  }

  private boolean record(String consumer, Job job) {
    ConnectionCallback<Boolean> insert = connection -> inbox.record(connection, consumer, job);
    return requireNonNull(jdbc.execute(insert));
  }
}
