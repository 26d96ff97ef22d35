package io.okuri.engine;

import io.okuri.OkuriException;
import io.okuri.OkuriListener;
import io.okuri.QueueName;
import io.okuri.QueuedMessage;
import java.lang.System.Logger.Level;
import java.time.Duration;
import java.util.concurrent.Executor;

/** Takes the engine's events off the loop, to the log and to the application's listener. */
final class Reporter implements OkuriListener {
  private static final System.Logger LOG = System.getLogger("io.okuri");

  private final Executor callbacks;
  private final OkuriListener listener;

  Reporter(Executor callbacks, OkuriListener listener) {
    this.callbacks = callbacks;
    this.listener = listener;
  }

  @Override
  public void onFault(QueueName queue, OkuriException fault) {
    callbacks.execute(
        () -> {
          LOG.log(Level.WARNING, "queue {0}: {1}", queue, fault.getMessage());
          listener.onFault(queue, fault);
        });
  }

  @Override
  public void onHandlerFailure(QueueName queue, QueuedMessage message, Throwable failure) {
    callbacks.execute(
        () -> {
          String kind = failure.getClass().getName();
          LOG.log(Level.WARNING, "queue {0}: the handler of {1} threw {2}", queue, message, kind);
          listener.onHandlerFailure(queue, message, failure);
        });
  }

  @Override
  public void onLeaseLost(QueueName queue, int messages) {
    callbacks.execute(() -> listener.onLeaseLost(queue, messages));
  }

  @Override
  public void onDeadLetters(QueueName queue, int messages) {
    callbacks.execute(
        () -> {
          LOG.log(Level.WARNING, "queue {0}: dead letters moved: {1}", queue, messages);
          listener.onDeadLetters(queue, messages);
        });
  }

  @Override
  public void onCommit(QueueName queue, boolean won) {
    callbacks.execute(() -> listener.onCommit(queue, won));
  }

  @Override
  public void onRequest(Request kind, Duration took, boolean failed) {
    callbacks.execute(() -> listener.onRequest(kind, took, failed));
  }
}
