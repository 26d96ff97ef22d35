package io.okuri.engine;

import static java.util.Objects.requireNonNull;

import io.okuri.CheckReport;
import io.okuri.Damage;
import io.okuri.Finding;
import io.okuri.QueueAdmin;
import io.okuri.QueueOptions;
import io.okuri.QueueSettings;
import io.okuri.RedriveOptions;
import io.okuri.engine.port.Futures;
import io.okuri.engine.queue.AdminOperations;
import java.time.Duration;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.UUID;
import java.util.concurrent.BlockingQueue;
import java.util.concurrent.CancellationException;
import java.util.concurrent.CompletableFuture;
import java.util.concurrent.LinkedBlockingQueue;
import java.util.concurrent.atomic.AtomicBoolean;
import java.util.function.BooleanSupplier;

/** An operator's calls, each blocking until the loop has answered it. */
final class EmbeddedAdmin implements QueueAdmin {
  /** How many stretches of ids may wait for a slow progress callback. */
  private static final int MAX_UNHEARD = 100;

  private final LoopBridge bridge;
  private final AdminOperations admin;

  EmbeddedAdmin(LoopBridge bridge, AdminOperations admin) {
    this.bridge = bridge;
    this.admin = admin;
  }

  @Override
  public QueueSettings settings() {
    return bridge.read(admin::settings);
  }

  @Override
  public QueueSettings configure(QueueOptions options) {
    requireNonNull(options);
    return bridge.run(() -> admin.configure(options));
  }

  @Override
  public QueueSettings upgrade() {
    return bridge.run(admin::upgrade);
  }

  @Override
  public void pause() {
    bridge.run(() -> admin.setPaused(true));
  }

  @Override
  public void holdBack(Duration time) {
    ArgumentChecks.within("the time to hold back", time, Duration.ZERO, QueueSettings.MAX_DELAY);
    bridge.run(() -> admin.holdBack(time));
  }

  @Override
  public void resume() {
    bridge.run(() -> admin.setPaused(false));
  }

  @Override
  public long purge() {
    return bridge.run(admin::purge);
  }

  @Override
  public long purgeWithDedupKeys() {
    return bridge.run(admin::purgeWithDedupKeys);
  }

  @Override
  public void delete() {
    bridge.run(admin::delete);
  }

  @Override
  public List<Finding> status() {
    return bridge.read(admin::status);
  }

  @Override
  public long redrive(RedriveOptions options) {
    // The loop must not run the application's code, so progress is carried to this thread.
    BlockingQueue<Optional<List<UUID>>> news = new LinkedBlockingQueue<>();
    AtomicBoolean abandoned = new AtomicBoolean();
    RedriveOptions carried = options.withProgress(ids -> news.add(Optional.of(ids)));
    BooleanSupplier callerLags =
        () -> {
          if (abandoned.get()) {
            throw new CancellationException("its caller has gone");
          }
          return news.size() >= MAX_UNHEARD;
        };
    CompletableFuture<Long> moved = bridge.start(() -> admin.redrive(carried, callerLags));
    Futures.whenDone(moved, () -> news.add(Optional.empty()));
    try {
      for (var next = news.take(); next.isPresent(); next = news.take()) {
        options.progress().accept(next.get());
      }
    } catch (InterruptedException e) {
      Thread.currentThread().interrupt();
    } finally {
      abandoned.set(true);
    }
    return LoopBridge.await(moved);
  }

  @Override
  public Map<String, Object> inspect() {
    return bridge.read(admin::inspect);
  }

  @Override
  public CheckReport check() {
    return bridge.read(admin::check);
  }

  @Override
  public List<Damage> repair() {
    return bridge.run(admin::repair);
  }

  @Override
  public long gc() {
    return bridge.run(admin::gc);
  }
}
