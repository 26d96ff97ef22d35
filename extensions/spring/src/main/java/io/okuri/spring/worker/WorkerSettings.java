package io.okuri.spring.worker;

import io.okuri.Worker;

/** What the properties say about the worker of each queue. */
public interface WorkerSettings {
  boolean isEnabled(String queue);

  /** The most messages of a batch, given what the code says or 0. */
  int batchSize(String queue, int inCode);

  /** Applies the rest, given the concurrency that the code says or 0. */
  Worker.Builder apply(String queue, int concurrency, Worker.Builder worker);
}
