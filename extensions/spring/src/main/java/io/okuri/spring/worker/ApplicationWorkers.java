package io.okuri.spring.worker;

import io.okuri.Finding;
import io.okuri.HandlerInterceptor;
import io.okuri.Worker;
import java.util.ArrayList;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.concurrent.CompletableFuture;
import java.util.concurrent.ConcurrentSkipListMap;
import java.util.concurrent.CopyOnWriteArrayList;
import org.jspecify.annotations.Nullable;
import org.slf4j.Logger;
import org.slf4j.LoggerFactory;
import org.springframework.beans.factory.SmartInitializingSingleton;
import org.springframework.context.SmartLifecycle;
import org.springframework.core.NestedExceptionUtils;

/** Creates an application's queues and schedules, and starts and stops its workers. */
public final class ApplicationWorkers implements SmartInitializingSingleton, SmartLifecycle {
  private static final Logger LOG = LoggerFactory.getLogger(ApplicationWorkers.class);

  /** That of the web server's graceful shutdown, so that the two waits overlap. */
  private static final int PHASE = DEFAULT_PHASE - 1024;

  private final WorkerMethods methods;
  private final RecurringJobs recurring;
  private final WorkerFactory factory;
  private final List<WorkerDefinition> definitions = new ArrayList<>();
  private final List<Worker> running = new CopyOnWriteArrayList<>();

  /** By queue, why its worker has stopped by itself. */
  private final Map<String, String> failures = new ConcurrentSkipListMap<>();

  private volatile boolean started;
  private volatile boolean automatic = true;

  public ApplicationWorkers(WorkerMethods methods, RecurringJobs recurring, WorkerFactory factory) {
    this.methods = methods;
    this.recurring = recurring;
    this.factory = factory;
  }

  @Override
  public void afterSingletonsInstantiated() {
    definitions.addAll(methods.define());
    recurring.define().ifPresent(definitions::add);
    methods.queues().allDeclared();
    newBuilders(List.of()); // A bad setting fails every replica's start, even if it runs no worker.
    recurring.store();
  }

  /** By queue, a builder for every worker, whether or not it is switched on. */
  public Map<String, Worker.Builder> newBuilders(List<HandlerInterceptor> outermost) {
    Map<String, Worker.Builder> builders = new LinkedHashMap<>();
    definitions.forEach(
        worker -> builders.put(worker.queue(), factory.builderOf(worker, outermost)));
    return builders;
  }

  /** Leaves it to a test to run the workers, whatever the properties say. */
  public void startNone() {
    automatic = false;
  }

  /** What is amiss with the workers and the schedules. It makes no request. */
  public List<Finding> health() {
    List<Finding> findings = new ArrayList<>();
    failures.forEach(
        (queue, why) ->
            findings.add(new Finding(Finding.Severity.FAILURE, "worker of " + queue, why)));
    for (String name : recurring.unknown()) {
      findings.add(
          new Finding(Finding.Severity.WARNING, "schedule " + name, "it has no method here"));
    }
    return findings;
  }

  @Override
  public void start() {
    started = true;
    failures.clear();
    newBuilders(List.of())
        .forEach(
            (queue, builder) -> {
              if (automatic && factory.settings().isEnabled(queue)) {
                start(queue, builder);
              }
            });
    if (!running.isEmpty()) {
      // okuri's threads are daemons, and an application with no web server has no other.
      Thread keepAlive = new Thread(allStopped()::join, "okuri-keep-alive");
      keepAlive.setDaemon(false);
      keepAlive.start();
    }
  }

  @Override
  public void stop() {
    beginStop().join();
  }

  @Override
  public void stop(Runnable callback) {
    var unused = beginStop().thenRun(callback);
  }

  @Override
  public boolean isRunning() {
    return started;
  }

  @Override
  public int getPhase() {
    return PHASE;
  }

  private void start(String queue, Worker.Builder builder) {
    Worker worker = builder.start();
    running.add(worker);
    var unused = worker.stopped().whenComplete((done, failure) -> report(queue, failure));
  }

  private void report(String queue, @Nullable Throwable failure) {
    if (failure != null) {
      Throwable cause = NestedExceptionUtils.getMostSpecificCause(failure);
      failures.put(queue, "it has stopped: " + cause);
      LOG.error("The worker of {} has stopped", queue, failure);
    }
  }

  private CompletableFuture<?> beginStop() {
    CompletableFuture<?> stopped = allStopped();
    running.forEach(Worker::stop);
    running.clear();
    started = false;
    return stopped;
  }

  /** Never fails, since each failure is reported by itself. */
  private CompletableFuture<?> allStopped() {
    return CompletableFuture.allOf(
            running.stream().map(Worker::stopped).toArray(CompletableFuture<?>[]::new))
        .exceptionally(reported -> null);
  }
}
