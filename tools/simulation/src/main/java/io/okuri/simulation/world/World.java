package io.okuri.simulation.world;

import io.okuri.engine.receive.ClaimedMessage;
import io.okuri.engine.virtual.EventQueue;
import java.util.ArrayList;
import java.util.List;
import java.util.Optional;
import java.util.function.Consumer;

/** What all the nodes of a run share. */
final class World {
  final EventQueue timeline = new EventQueue();
  final Dice dice;
  final Scenario scenario;
  final Journal journal;
  final Lookout lookout;
  final SimulatedStore store;
  final Weather weather;

  /** Receipts that were put aside, for any node to use at any later time. */
  final List<ClaimedMessage> leftovers = new ArrayList<>();

  /** Whether a manifest has been taken away, so that errors about one are no sign of a bug. */
  boolean manifestLost;

  private long serial;

  World(long seed, Optional<Consumer<String>> trace) {
    this.dice = new Dice(seed);
    this.scenario = Scenario.drawn(dice);
    this.journal = new Journal(timeline, trace);
    this.lookout = new Lookout(scenario.limits(), journal);
    this.store = new SimulatedStore(scenario, dice, lookout);
    this.weather = new Weather(scenario, dice, timeline, journal);
  }

  /** A number that nothing else in this run has. */
  long nextSerial() {
    return ++serial;
  }
}
