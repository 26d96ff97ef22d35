package io.okuri.simulation.world;

import static java.time.Duration.ofMillis;
import static java.time.Duration.ofSeconds;

import io.okuri.QueueName;
import io.okuri.engine.worker.Backoff;
import io.okuri.engine.worker.WorkerLoop;
import io.okuri.engine.worker.WorkerSettings;
import java.time.Duration;
import java.util.List;
import java.util.concurrent.CompletableFuture;

/** Runs one real worker after another, with a handler that takes its time and often fails. */
final class Employer extends Role {
  Employer(World world, Client client) {
    super(world, client);
  }

  @Override
  QueueName queue() {
    return Scenario.WORK;
  }

  @Override
  Duration rest() {
    return dice.upTo(ofSeconds(2));
  }

  @Override
  CompletableFuture<?> act(Client.Handle queue) {
    WorkerSettings settings =
        new WorkerSettings(
            dice.oneOf(1, 2, 8),
            dice.oneOf(1, 1, 4),
            new Backoff(ofMillis(dice.oneOf(100, 2000)), ofSeconds(20)),
            ofSeconds(dice.oneOf(3, 60)),
            ofSeconds(dice.oneOf(1, 25)),
            dice.chance(0.8) ? WorkerSettings.Until.STOPPED : WorkerSettings.Until.IDLE,
            List.of());
    return client.employ(
        queue,
        worker -> {
          WorkerLoop foreman =
              new WorkerLoop(
                  queue.queue(),
                  settings,
                  jobs ->
                      new SimulatedCall(
                          world, client, queue.place(), worker, jobs, /* troubled= */ true));
          stopSomeday(foreman);
          return foreman;
        });
  }

  private void stopSomeday(WorkerLoop foreman) {
    boolean last = !isActive() || dice.chance(0.15);
    client.host().after(ofSeconds(3), last ? foreman::stop : () -> stopSomeday(foreman));
  }
}
