package io.okuri.simulation.world;

import static java.time.Duration.ofSeconds;

import io.okuri.QueueName;
import io.okuri.engine.port.Futures;
import java.time.Duration;
import java.util.concurrent.CompletableFuture;

/** Something that an application does again and again, for as long as the faults last. */
abstract class Role {
  final World world;
  final Scenario scenario;
  final Dice dice;
  final Client client;

  Role(World world, Client client) {
    this.world = world;
    this.scenario = world.scenario;
    this.dice = world.dice;
    this.client = client;
  }

  /** The queue for the next turn. */
  abstract QueueName queue();

  /** Takes one turn. The next follows a {@link #rest} after this one is over, well or badly. */
  abstract CompletableFuture<?> act(Client.Handle queue);

  abstract Duration rest();

  final void startAfter(Duration delay) {
    client.host().after(delay, this::takeTurn);
  }

  final boolean isActive() {
    return client.isUp() && world.weather.isStormy();
  }

  private void takeTurn() {
    if (isActive()) {
      Futures.when(
          client.open(queue()),
          queue ->
              Futures.whenOver(isActive() ? act(queue) : Futures.done(), () -> startAfter(rest())),
          unopened -> startAfter(rest().plus(dice.upTo(ofSeconds(2)))));
    }
  }
}
