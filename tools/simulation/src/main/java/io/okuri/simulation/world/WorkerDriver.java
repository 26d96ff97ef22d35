package io.okuri.simulation.world;

import static java.time.Duration.ofMillis;
import static java.time.Duration.ofSeconds;

import io.okuri.QueueName;
import io.okuri.engine.port.Futures;
import io.okuri.engine.queue.OpenQueue;
import io.okuri.engine.worker.Backoff;
import io.okuri.engine.worker.HandlerRunner;
import io.okuri.engine.worker.WorkerGroup;
import io.okuri.engine.worker.WorkerSettings;
import java.time.Duration;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.concurrent.CompletableFuture;

/** Runs one real worker after another, with a handler that takes its time and often fails. */
final class WorkerDriver extends ClientDriver {
  WorkerDriver(SimulatedWorld world, SimulatedClient client) {
    super(world, client);
  }

  @Override
  QueueName queue() {
    return Scenario.WORK;
  }

  @Override
  Duration rest() {
    return random.upTo(ofSeconds(2));
  }

  @Override
  CompletableFuture<?> act(SimulatedClient.Handle queue) {
    WorkerSettings settings =
        new WorkerSettings(
            random.oneOf(1, 2, 8),
            random.oneOf(1, 1, 4),
            new Backoff(ofMillis(random.oneOf(100, 2000)), ofSeconds(20)),
            ofSeconds(random.oneOf(3, 60)),
            ofSeconds(random.oneOf(1, 25)),
            random.chance(0.8) ? WorkerSettings.Until.STOPPED : WorkerSettings.Until.IDLE,
            List.of());
    if (!scenario.has(Feature.PRIORITIES)) {
      return workOn(queue, settings);
    }
    return Futures.either(
        client.open(Scenario.DEAD),
        dead -> workOnBoth(queue, dead, settings),
        missing -> workOn(queue, settings));
  }

  private CompletableFuture<Void> workOn(SimulatedClient.Handle queue, WorkerSettings settings) {
    return client.startWorker(
        queue,
        call -> stoppedSomeday(new WorkerGroup(queue.queue(), settings, runner(queue, call))));
  }

  private CompletableFuture<Void> workOnBoth(
      SimulatedClient.Handle queue, SimulatedClient.Handle dead, WorkerSettings settings) {
    if (!isActive()) {
      return Futures.done();
    }
    Map<OpenQueue, Integer> weights = new LinkedHashMap<>();
    weights.put(queue.queue(), 3);
    weights.put(dead.queue(), 1);
    world.coverage.saw(RarePath.WORKER_ON_TWO_QUEUES);
    return client.startWorker(
        queue,
        dead,
        (first, second) ->
            stoppedSomeday(
                new WorkerGroup(
                    weights,
                    settings,
                    from ->
                        from.equals(queue.queue()) ? runner(queue, first) : runner(dead, second))));
  }

  /** A dead letter never fails, since the checker knows of no queue beyond its own. */
  private HandlerRunner runner(SimulatedClient.Handle queue, long worker) {
    boolean faulty = queue.queue().name().equals(Scenario.WORK);
    return jobs -> new SimulatedHandlerCall(world, client, queue.place(), worker, jobs, faulty);
  }

  private WorkerGroup stoppedSomeday(WorkerGroup worker) {
    stopSomeday(worker);
    return worker;
  }

  private void stopSomeday(WorkerGroup workerLoop) {
    boolean last = !isActive() || random.chance(0.15);
    client.process().after(ofSeconds(3), last ? workerLoop::stop : () -> stopSomeday(workerLoop));
  }
}
