package io.okuri.simulation.world;

import static java.time.Duration.ofSeconds;

import io.okuri.QueueName;
import io.okuri.engine.port.Futures;
import java.time.Duration;
import java.util.concurrent.CompletableFuture;

/** Something that an application does again and again, for as long as the faults last. */
abstract class ClientDriver {
  final SimulatedWorld world;
  final Scenario scenario;
  final SeededRandom random;
  final SimulatedClient client;

  ClientDriver(SimulatedWorld world, SimulatedClient client) {
    this.world = world;
    this.scenario = world.scenario;
    this.random = world.random;
    this.client = client;
  }

  /** The queue for the next turn. */
  abstract QueueName queue();

  /** Takes one turn. The next follows a {@link #rest} after this one is over, well or badly. */
  abstract CompletableFuture<?> act(SimulatedClient.Handle queue);

  abstract Duration rest();

  final void startAfter(Duration delay) {
    client.process().after(delay, this::takeTurn);
  }

  final boolean isActive() {
    return client.isUp() && world.faultInjector.isActive();
  }

  private void takeTurn() {
    if (isActive()) {
      Futures.when(
          client.open(queue()),
          queue ->
              Futures.whenDone(isActive() ? act(queue) : Futures.done(), () -> startAfter(rest())),
          unopened -> startAfter(rest().plus(random.upTo(ofSeconds(2)))));
    }
  }
}
