package io.okuri.simulation.world;

import static java.time.Duration.ofMillis;
import static java.time.Duration.ofSeconds;

import io.okuri.QueueName;
import io.okuri.engine.worker.Backoff;
import io.okuri.engine.worker.WorkerGroup;
import io.okuri.engine.worker.WorkerSettings;
import java.time.Duration;
import java.util.List;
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
    return client.startWorker(
        queue,
        worker -> {
          WorkerGroup workerLoop =
              new WorkerGroup(
                  queue.queue(),
                  settings,
                  jobs ->
                      new SimulatedHandlerCall(
                          world, client, queue.place(), worker, jobs, /* faulty= */ true));
          stopSomeday(workerLoop);
          return workerLoop;
        });
  }

  private void stopSomeday(WorkerGroup workerLoop) {
    boolean last = !isActive() || random.chance(0.15);
    client.process().after(ofSeconds(3), last ? workerLoop::stop : () -> stopSomeday(workerLoop));
  }
}
