package io.okuri.engine.queue;

import java.util.concurrent.CompletableFuture;

/** A worker, as its node sees it. */
public interface ManagedWorker {
  /** Starts work, and gives a future that completes when it has stopped. */
  CompletableFuture<Void> start();

  /** Begins a graceful stop. */
  void stop();

  /** Stops at once, cancelling its jobs and settling nothing more. */
  void abort(RuntimeException reason);
}
