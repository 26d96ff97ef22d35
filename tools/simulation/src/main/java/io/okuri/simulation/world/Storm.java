package io.okuri.simulation.world;

import static java.time.Duration.ofMillis;
import static java.time.Duration.ofSeconds;

import io.okuri.engine.port.Futures;
import io.okuri.engine.virtual.RequestFault;
import java.time.Duration;
import java.util.ArrayList;
import java.util.List;

/** The first part of a run: applications at work, while nodes die and all else goes wrong. */
final class Storm {
  private static final Duration TICK = ofMillis(500);

  private final World world;
  private final Scenario scenario;
  private final Dice dice;
  private final List<Client> current = new ArrayList<>();
  private final List<Client> all = new ArrayList<>();
  private int ticks;

  Storm(World world) {
    this.world = world;
    this.scenario = world.scenario;
    this.dice = world.dice;
  }

  /** Gives every client that there has been. */
  List<Client> rage() {
    for (int i = 0; i < scenario.nodes(); i++) {
      current.add(launch());
    }
    int length = (int) scenario.length().dividedBy(TICK);
    int blackoutAt = dice.between(length / 4, length - 2);
    for (; ticks < length; ticks++) {
      world.timeline.run(TICK);
      current.replaceAll(client -> client.isUp() ? client : launch());
      meddle(dice.oneOf(current));
      if (scenario.has(Feature.BLACKOUTS) && (ticks == blackoutAt || ticks == blackoutAt / 2)) {
        blackOut();
      }
    }
    world.weather.clear();
    return all;
  }

  private Client launch() {
    Client client = new Client(world);
    all.add(client);
    world.weather.disturb(client.host().clock());
    Duration late =
        scenario.has(Feature.BACKLOG)
            ? scenario.length().dividedBy(2).minus(TICK.multipliedBy(ticks))
            : Duration.ZERO;
    new Producer(world, client).startAfter(Duration.ZERO);
    new Administrator(world, client).startAfter(dice.upTo(ofSeconds(5)));
    if (scenario.has(Feature.WORKERS) && dice.chance(0.6)) {
      new Employer(world, client).startAfter(late);
    } else {
      new Receiver(world, client, Scenario.WORK).startAfter(late);
    }
    if (dice.chance(0.3)) {
      new Receiver(world, client, Scenario.DEAD).startAfter(ofSeconds(3));
    }
    return client;
  }

  private void meddle(Client victim) {
    String name = victim.host().name();
    if (dice.chance(0.2)) {
      world.weather.disturb(victim.host().clock());
    }
    if (dice.chance(0.03)) {
      world.weather.beginOutage(dice.chance(0.3) ? any -> true : name::equals);
    }
    if (dice.chance(0.03)) {
      victim.host().after(Duration.ZERO, () -> closeInTime(victim));
    } else if (scenario.mishaps().contains(RequestFault.CRASH_BEFORE) && dice.chance(0.03)) {
      world.journal.fault(() -> name + " is killed");
      victim.host().kill();
    }
  }

  private void closeInTime(Client client) {
    if (client.isUp()) {
      Futures.when(client.close(), closed -> {}, e -> world.journal.alarm("closing failed: " + e));
    }
  }

  private void blackOut() {
    Duration length = ofSeconds(dice.between(290, 330));
    world.journal.fault(() -> "every node stops for " + length);
    all.forEach(client -> client.host().pauseFor(length));
    world.timeline.run(length);
  }
}
