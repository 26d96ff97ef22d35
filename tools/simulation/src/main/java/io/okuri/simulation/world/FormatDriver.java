package io.okuri.simulation.world;

import static java.time.Duration.ofSeconds;

import io.okuri.QueueName;
import java.time.Duration;
import java.util.concurrent.CompletableFuture;

/** Reads a queue's format and totals now and then, and upgrades it if the scenario allows. */
final class FormatDriver extends ClientDriver {
  FormatDriver(SimulatedWorld world, SimulatedClient client) {
    super(world, client);
  }

  @Override
  QueueName queue() {
    return random.chance(0.85) ? Scenario.WORK : Scenario.DEAD;
  }

  @Override
  Duration rest() {
    return random.upTo(ofSeconds(2L * scenario.nodes()));
  }

  @Override
  CompletableFuture<?> act(SimulatedClient.Handle queue) {
    // Most upgrades wait until some jobs have run for long enough to depend on their leases.
    boolean early = world.eventQueue.now() < scenario.length().toNanos() / 3;
    if (scenario.has(Feature.UPGRADE) && random.chance(early ? 0.02 : 0.6)) {
      return client.upgrade(queue);
    }
    return random.chance(0.7) ? client.stats(queue) : client.settings(queue);
  }
}
