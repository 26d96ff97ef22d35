package io.okuri.spring.autoconfigure;

import java.time.Duration;
import org.jspecify.annotations.Nullable;

/**
 * A worker's options.
 *
 * @param enabled Whether this replica runs it. By default it does.
 * @param concurrency How many calls may run at once. By default 1.
 * @param batchSize Most messages for one call of a method that takes a list. By default 100.
 * @param backoff The wait after a first failure, which doubles with each. By default 1s.
 * @param maxBackoff The longest such wait. By default 15m.
 * @param maxRunTime When a running job is cancelled, and counts as failed. By default 12h.
 * @param shutdownTimeout How long a shutdown waits for running jobs. By default 25s.
 */
record WorkerProperties(
    @Nullable Boolean enabled,
    @Nullable Integer concurrency,
    @Nullable Integer batchSize,
    @Nullable Duration backoff,
    @Nullable Duration maxBackoff,
    @Nullable Duration maxRunTime,
    @Nullable Duration shutdownTimeout) {}
