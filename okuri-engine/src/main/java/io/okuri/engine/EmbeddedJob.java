package io.okuri.engine;

import static java.util.Objects.requireNonNull;

import io.okuri.Job;
import io.okuri.PermanentFailureException;
import io.okuri.QueueName;
import io.okuri.engine.hold.Progress;
import io.okuri.engine.port.Futures;
import io.okuri.engine.read.MessageView;
import io.okuri.engine.receive.ClaimedMessage;
import io.okuri.engine.runtime.NodeThreads;
import io.okuri.engine.value.Bytes;
import java.util.Optional;
import java.util.concurrent.CompletableFuture;
import java.util.concurrent.atomic.AtomicReference;
import org.jspecify.annotations.Nullable;

/** A job as its handler sees it, from any thread. */
final class EmbeddedJob extends MessageView implements Job {
  private static final int MAX_NOTE_LENGTH = 200;

  private final CompletableFuture<Void> cancelled = new CompletableFuture<>();
  private final AtomicReference<@Nullable Throwable> failure = new AtomicReference<>();

  private final QueueName queue;
  private final boolean lastAttempt;
  private volatile Optional<Bytes> result = Optional.empty();
  private volatile Optional<Progress> progress = Optional.empty();

  EmbeddedJob(QueueName queue, ClaimedMessage message) {
    super(message);
    this.queue = queue;
    this.lastAttempt = message.grant().last();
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

  @Override
  public boolean isLastAttempt() {
    return lastAttempt;
  }

  @Override
  public void setResult(byte[] bytes) {
    try {
      result = Optional.of(ArgumentChecks.result(bytes));
    } catch (IllegalArgumentException tooLarge) {
      fail(new PermanentFailureException(requireNonNull(tooLarge.getMessage())));
      throw tooLarge;
    }
  }

  @Override
  public void setProgress(int percent, String note) {
    if (percent < 0 || percent > 100) {
      throw new IllegalArgumentException("the progress must be from 0 to 100, not " + percent);
    }
    progress =
        Optional.of(
            new Progress(percent, note.substring(0, Math.min(note.length(), MAX_NOTE_LENGTH))));
  }

  Optional<Bytes> result() {
    return result;
  }

  Optional<Progress> progress() {
    return progress;
  }
}
