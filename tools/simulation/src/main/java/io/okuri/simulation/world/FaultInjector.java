package io.okuri.simulation.world;

import static java.time.Duration.ofDays;
import static java.time.Duration.ofHours;
import static java.time.Duration.ofMillis;
import static java.time.Duration.ofSeconds;

import io.okuri.engine.port.StorePort;
import io.okuri.engine.virtual.EventQueue;
import io.okuri.engine.virtual.RequestFault;
import io.okuri.engine.virtual.VirtualClock;
import java.time.Duration;
import java.util.List;
import java.util.Optional;
import java.util.function.Predicate;

/** Decides which requests meet a fault: some at random, and every one during an outage. */
final class FaultInjector {
  /** A node that dies as often as it loses a request gets nothing done. */
  private static final double SHARE_OF_CRASHES = 0.15;

  private static final double TIME_SLIP_RATE = 0.002;

  private record Outage(RequestFault fault, Predicate<String> hits, long until) {}

  private final Scenario scenario;
  private final SeededRandom random;
  private final EventQueue eventQueue;
  private final HistoryRecorder recorder;
  private Optional<Outage> outage = Optional.empty();
  private boolean active = true;
  private long lastLanding;

  FaultInjector(
      Scenario scenario, SeededRandom random, EventQueue eventQueue, HistoryRecorder recorder) {
    this.recorder = recorder;
    this.scenario = scenario;
    this.random = random;
    this.eventQueue = eventQueue;
  }

  boolean isActive() {
    return active;
  }

  void stop() {
    active = false;
  }

  /** Notes that some request is on its way until then. */
  void expectLandingAt(long when) {
    lastLanding = Math.max(lastLanding, when);
  }

  /** How long it is until every request that has been made so far has landed. */
  Duration untilAllHaveLanded() {
    return Duration.ofNanos(Math.max(0, lastLanding - eventQueue.now()));
  }

  /** Has one kind of fault strike every request of some nodes for a while. */
  void beginOutage(Predicate<String> nodes) {
    List<RequestFault> kinds = scenario.faultKinds().stream().filter(m -> !m.isCrash()).toList();
    if (!kinds.isEmpty()) {
      beginOutage(random.oneOf(kinds), nodes, random.between(ofMillis(300), ofSeconds(8)));
    }
  }

  /** Does nothing if the scenario has no faults of this kind. */
  void beginOutage(RequestFault fault, Predicate<String> nodes, Duration length) {
    if (scenario.faultKinds().contains(fault)) {
      outage = Optional.of(new Outage(fault, nodes, eventQueue.now() + length.toNanos()));
    }
  }

  Optional<RequestFault> faultFor(String node, StorePort.Verb verb) {
    if (!active || scenario.faultKinds().isEmpty()) {
      return Optional.empty();
    }
    // Reads are most of the requests, and the least that can go wrong.
    double rate = scenario.faultRate() * (verb == StorePort.Verb.GET ? 0.7 : 1.5);
    return outage
        .filter(now -> eventQueue.now() < now.until() && now.hits().test(node))
        .map(Outage::fault)
        .or(
            () ->
                random.chance(rate)
                    ? Optional.of(random.oneOf(scenario.faultKinds()))
                    : Optional.empty())
        .filter(fault -> !fault.isCrash() || random.chance(SHARE_OF_CRASHES))
        .filter(fault -> fault != RequestFault.REFUSED_IN_A_RACE || verb == StorePort.Verb.PUT);
  }

  /**
   * Now and then, lets time pass between two readings of a clock in one turn, as real time does.
   */
  void maybeSlipTime() {
    if (active && !scenario.faultKinds().isEmpty() && random.chance(TIME_SLIP_RATE)) {
      eventQueue.slip(random.upTo(ofMillis(40)));
    }
  }

  /** Makes a clock as wrong as the scenario allows. */
  void disturb(VirtualClock clock) {
    if (scenario.has(Feature.WILD_CLOCKS) && random.chance(0.6)) {
      Duration error =
          random.chance(0.6)
              ? random.between(ofSeconds(1), ofHours(6))
              : ofDays(365L * random.between(1, 8));
      Duration signed = error.multipliedBy(random.oneOf(-1, 0, 1, 1));
      int speed = random.oneOf(1, 1, 1, 0, -1);
      clock.set(signed, speed);
      recorder.fault(() -> "a clock says " + clock.instant() + ", and runs at speed " + speed);
    } else {
      clock.set(scenario.has(Feature.SKEW) ? random.upTo(Scenario.SKEW) : Duration.ZERO, 1);
    }
  }

  /** How long a pause or a slow request lasts: usually a few commits, and sometimes very many. */
  Duration stall() {
    return random.chance(0.85)
        ? random.between(ofMillis(30), ofMillis(1500))
        : random.between(ofSeconds(1), ofSeconds(20));
  }
}
