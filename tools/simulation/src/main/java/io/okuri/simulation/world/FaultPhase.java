package io.okuri.simulation.world;

import static java.time.Duration.ofMillis;
import static java.time.Duration.ofSeconds;

import io.okuri.engine.port.Futures;
import io.okuri.engine.virtual.RequestFault;
import java.time.Duration;
import java.util.ArrayList;
import java.util.List;
import java.util.stream.Stream;

/** The first part of a run: applications at work, while nodes die and all else goes wrong. */
final class FaultPhase {
  private static final Duration TICK = ofMillis(500);

  private final SimulatedWorld world;
  private final Scenario scenario;
  private final SeededRandom random;
  private final List<SimulatedClient> current = new ArrayList<>();
  private final List<SimulatedClient> all = new ArrayList<>();
  private int ticks;

  FaultPhase(SimulatedWorld world) {
    this.world = world;
    this.scenario = world.scenario;
    this.random = world.random;
  }

  /** Gives every client that there has been. */
  List<SimulatedClient> run() {
    world.recorder.add(scenario::limitsFrom);
    world.recorder.add(scenario::jobSettingsFrom);
    for (int i = 0; i < scenario.nodes(); i++) {
      current.add(launch());
    }
    int length = (int) scenario.length().dividedBy(TICK);
    int blackoutAt = random.between(length / 4, length - 2);
    for (; ticks < length; ticks++) {
      world.eventQueue.run(TICK);
      current.replaceAll(client -> client.isUp() ? client : launch());
      disturbNode(random.oneOf(current));
      world.peers.disturb(current);
      if (scenario.has(Feature.BLACKOUTS) && (ticks == blackoutAt || ticks == blackoutAt / 2)) {
        blackOut();
      }
    }
    world.faultInjector.stop();
    return all;
  }

  private SimulatedClient launch() {
    SimulatedClient client = new SimulatedClient(world);
    all.add(client);
    world.faultInjector.disturb(client.process().clock());
    Duration late =
        scenario.has(Feature.BACKLOG)
            ? scenario.length().dividedBy(2).minus(TICK.multipliedBy(ticks))
            : Duration.ZERO;
    new ProducerDriver(world, client).startAfter(Duration.ZERO);
    new AdminDriver(world, client).startAfter(random.upTo(ofSeconds(5)));
    new FormatDriver(world, client).startAfter(random.upTo(ofSeconds(5)));
    if (Stream.of(Feature.STATUS, Feature.CANCEL, Feature.RETRY_NOW).anyMatch(scenario::has)) {
      new JobDriver(world, client).startAfter(random.upTo(ofSeconds(2)));
    }
    if (scenario.has(Feature.SCHEDULES)) {
      new ScheduleClient(world, client).start();
    }
    if (scenario.has(Feature.WORKERS) && random.chance(0.6)) {
      new WorkerDriver(world, client).startAfter(late);
    } else {
      new ReceiverDriver(world, client, Scenario.WORK).startAfter(late);
    }
    if (random.chance(0.3)) {
      new ReceiverDriver(world, client, Scenario.DEAD).startAfter(ofSeconds(3));
    }
    return client;
  }

  private void disturbNode(SimulatedClient client) {
    String name = client.process().name();
    if (random.chance(0.2)) {
      world.faultInjector.disturb(client.process().clock());
    }
    if (random.chance(0.03)) {
      world.faultInjector.beginOutage(random.chance(0.3) ? any -> true : name::equals);
    }
    if (random.chance(0.03)) {
      client.process().after(Duration.ZERO, () -> closeInTime(client));
    } else if (scenario.faultKinds().contains(RequestFault.CRASH_BEFORE) && random.chance(0.03)) {
      world.recorder.fault(() -> name + " is killed");
      client.process().kill();
    }
  }

  private void closeInTime(SimulatedClient client) {
    if (client.isUp()) {
      Futures.when(client.close(), closed -> {}, e -> world.recorder.alarm("closing failed: " + e));
    }
  }

  private void blackOut() {
    Duration length = ofSeconds(random.between(290, 330));
    world.recorder.fault(() -> "every node stops for " + length);
    all.forEach(client -> client.process().pauseFor(length));
    world.eventQueue.run(length);
  }
}
