package io.okuri.spring.autoconfigure;

import io.okuri.Worker;
import io.okuri.spring.queue.ConfigurationException;
import io.okuri.spring.worker.WorkerSettings;
import java.time.Duration;
import java.util.Collections;
import java.util.List;
import java.util.Optional;
import java.util.function.BiFunction;
import java.util.function.Function;
import org.jspecify.annotations.Nullable;

/** A worker's settings: its queue's properties, or else its annotation, or else the defaults'. */
record PropertyWorkerSettings(OkuriProperties properties) implements WorkerSettings {
  private static final int BATCH_SIZE = 100;
  private static final Duration BACKOFF = Duration.ofSeconds(1);
  private static final Duration MAX_BACKOFF = Duration.ofMinutes(15);

  /** A value, and the property that gave it. */
  private record Setting<V>(String property, V value) {
    Worker.Builder applyTo(
        Worker.Builder worker, BiFunction<Worker.Builder, V, Worker.Builder> setter) {
      return ConfigurationException.apply(worker, property, value, setter);
    }
  }

  @Override
  public boolean isEnabled(String queue) {
    return find(queue, "enabled", WorkerProperties::enabled).map(Setting::value).orElse(true);
  }

  @Override
  public int batchSize(String queue, int inCode) {
    return (inCode != 0
            ? own(queue, "batch-size", WorkerProperties::batchSize)
            : find(queue, "batch-size", WorkerProperties::batchSize))
        .map(Setting::value)
        .orElse(inCode != 0 ? inCode : BATCH_SIZE);
  }

  @Override
  public Worker.Builder apply(String queue, int concurrency, Worker.Builder worker) {
    if (concurrency != 0) {
      worker.concurrency(concurrency);
    }
    (concurrency != 0
            ? own(queue, "concurrency", WorkerProperties::concurrency)
            : find(queue, "concurrency", WorkerProperties::concurrency))
        .ifPresent(setting -> setting.applyTo(worker, Worker.Builder::concurrency));
    Optional<Setting<Duration>> first = find(queue, "backoff", WorkerProperties::backoff);
    Duration wait = first.map(Setting::value).orElse(BACKOFF);
    first.ifPresent(
        setting ->
            setting.applyTo(
                worker,
                (to, time) -> to.backoff(time, Collections.max(List.of(time, MAX_BACKOFF)))));
    find(queue, "max-backoff", WorkerProperties::maxBackoff)
        .ifPresent(setting -> setting.applyTo(worker, (to, cap) -> to.backoff(wait, cap)));
    find(queue, "max-run-time", WorkerProperties::maxRunTime)
        .ifPresent(setting -> setting.applyTo(worker, Worker.Builder::maxRunTime));
    find(queue, "shutdown-timeout", WorkerProperties::shutdownTimeout)
        .ifPresent(setting -> setting.applyTo(worker, Worker.Builder::shutdownTimeout));
    return worker;
  }

  private <V> Optional<Setting<V>> find(
      String queue, String name, Function<WorkerProperties, @Nullable V> getter) {
    return own(queue, name, getter)
        .or(
            () ->
                Optional.ofNullable(getter.apply(properties.worker()))
                    .map(value -> new Setting<>("okuri.worker." + name, value)));
  }

  private <V> Optional<Setting<V>> own(
      String queue, String name, Function<WorkerProperties, @Nullable V> getter) {
    return properties
        .ofQueue(queue)
        .map(settings -> getter.apply(settings.worker()))
        .map(value -> new Setting<>("okuri.queues." + queue + ".worker." + name, value));
  }
}
