package io.okuri.engine;

import static java.util.Objects.requireNonNull;

import io.okuri.Job;
import io.okuri.QueueName;
import io.okuri.engine.port.Futures;
import io.okuri.engine.read.MessageView;
import io.okuri.engine.receive.ClaimedMessage;
import io.okuri.engine.runtime.NodeThreads;
import java.util.Optional;
import java.util.concurrent.CompletableFuture;
import java.util.concurrent.atomic.AtomicReference;
import org.jspecify.annotations.Nullable;

/** A job as its handler sees it, from any thread. */
final class EmbeddedJob extends MessageView implements Job {
  private final CompletableFuture<Void> cancelled = new CompletableFuture<>();
  private final AtomicReference<@Nullable Throwable> failure = new AtomicReference<>();

  private final QueueName queue;

  EmbeddedJob(QueueName queue, ClaimedMessage message) {
    super(message);
    this.queue = queue;
  }

  @Override
  public QueueName queue() {
    return queue;
  }

  @Override
  public boolean isCancelled() {
    return cancelled.isDone();
  }

  @Override
  public void onCancel(Runnable action) {
    requireNonNull(action);
    Futures.whenDone(cancelled, () -> NodeThreads.runLogged(action));
  }

  @Override
  public void fail(Throwable reason) {
    failure.compareAndSet(null, requireNonNull(reason));
  }

  void cancel() {
    cancelled.complete(null);
  }

  @Override
  public Optional<Throwable> failure() {
    return Optional.ofNullable(failure.get());
  }
}
