package io.okuri.simulation.world;

import io.okuri.engine.receive.ClaimedMessage;
import io.okuri.engine.virtual.EventQueue;
import java.util.ArrayList;
import java.util.HashSet;
import java.util.List;
import java.util.Optional;
import java.util.Set;
import java.util.UUID;
import java.util.function.Consumer;

/** What all the nodes of a run share. */
final class SimulatedWorld {
  final EventQueue eventQueue = new EventQueue();
  final SeededRandom random;
  final Scenario scenario;
  final HistoryRecorder recorder;
  final CoverageTracker coverage;
  final SimulatedStore store;
  final FaultInjector faultInjector;
  final PeerFaults peers;

  /** Receipts that were put aside, for any node to use at any later time. */
  final List<ClaimedMessage> savedReceipts = new ArrayList<>();

  /** A message whose id a client has heard. */
  record KnownJob(String label, UUID id) {}

  /** Those that were sent, and again each time that a handler takes its time over one. */
  final List<KnownJob> knownJobs = new ArrayList<>();

  /** The ids that someone has asked to cancel. */
  final Set<UUID> unwanted = new HashSet<>();

  /** Whether a manifest has been taken away, so that errors about one are no sign of a bug. */
  boolean manifestLost;

  private long serial;

  SimulatedWorld(long seed, Optional<Consumer<String>> trace) {
    this.random = new SeededRandom(seed);
    this.scenario = Scenario.drawn(random);
    this.recorder = new HistoryRecorder(eventQueue, trace);
    this.coverage = new CoverageTracker(scenario.limits(), recorder);
    this.store = new SimulatedStore(scenario, random, coverage);
    this.faultInjector = new FaultInjector(scenario, random, eventQueue, recorder);
    this.peers = new PeerFaults(this);
  }

  /** A number that nothing else in this run has. */
  long nextSerial() {
    return ++serial;
  }
}
