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

/** Decides which requests meet a mishap: some at random, and every one during an outage. */
final class Weather {
  /** A node that dies as often as it loses a request gets nothing done. */
  private static final double SHARE_OF_CRASHES = 0.15;

  private static final double HICCUP_RATE = 0.002;

  private record Outage(RequestFault mishap, Predicate<String> hits, long until) {}

  private final Scenario scenario;
  private final Dice dice;
  private final EventQueue timeline;
  private final Journal journal;
  private Optional<Outage> outage = Optional.empty();
  private boolean stormy = true;
  private long lastLanding;

  Weather(Scenario scenario, Dice dice, EventQueue timeline, Journal journal) {
    this.journal = journal;
    this.scenario = scenario;
    this.dice = dice;
    this.timeline = timeline;
  }

  boolean isStormy() {
    return stormy;
  }

  void clear() {
    stormy = false;
  }

  /** Notes that some request is on its way until then. */
  void expectLandingAt(long when) {
    lastLanding = Math.max(lastLanding, when);
  }

  /** How long it is until every request that has been made so far has landed. */
  Duration untilAllHaveLanded() {
    return Duration.ofNanos(Math.max(0, lastLanding - timeline.now()));
  }

  /** Has one kind of mishap strike every request of some nodes for a while. */
  void beginOutage(Predicate<String> nodes) {
    List<RequestFault> kinds = scenario.mishaps().stream().filter(m -> !m.isCrash()).toList();
    if (!kinds.isEmpty()) {
      long until = timeline.now() + dice.between(ofMillis(300), ofSeconds(8)).toNanos();
      outage = Optional.of(new Outage(dice.oneOf(kinds), nodes, until));
    }
  }

  Optional<RequestFault> mishapFor(String node, StorePort.Verb verb) {
    if (!stormy || scenario.mishaps().isEmpty()) {
      return Optional.empty();
    }
    // Reads are most of the requests, and the least that can go wrong.
    double rate = scenario.faultRate() * (verb == StorePort.Verb.GET ? 0.7 : 1.5);
    return outage
        .filter(now -> timeline.now() < now.until() && now.hits().test(node))
        .map(Outage::mishap)
        .or(
            () ->
                dice.chance(rate) ? Optional.of(dice.oneOf(scenario.mishaps())) : Optional.empty())
        .filter(mishap -> !mishap.isCrash() || dice.chance(SHARE_OF_CRASHES))
        .filter(mishap -> mishap != RequestFault.REFUSED_IN_A_RACE || verb == StorePort.Verb.PUT);
  }

  /**
   * Now and then, lets time pass between two readings of a clock in one turn, as real time does.
   */
  void maybeHiccup() {
    if (stormy && !scenario.mishaps().isEmpty() && dice.chance(HICCUP_RATE)) {
      timeline.slip(dice.upTo(ofMillis(40)));
    }
  }

  /** Makes a clock as wrong as the scenario allows. */
  void disturb(VirtualClock clock) {
    if (scenario.has(Feature.WILD_CLOCKS) && dice.chance(0.6)) {
      Duration error =
          dice.chance(0.6)
              ? dice.between(ofSeconds(1), ofHours(6))
              : ofDays(365L * dice.between(1, 8));
      Duration signed = error.multipliedBy(dice.oneOf(-1, 0, 1, 1));
      int speed = dice.oneOf(1, 1, 1, 0, -1);
      clock.set(signed, speed);
      journal.fault(() -> "a clock says " + clock.instant() + ", and runs at speed " + speed);
    } else {
      clock.set(scenario.has(Feature.SKEW) ? dice.upTo(Scenario.SKEW) : Duration.ZERO, 1);
    }
  }

  /** How long a pause or a slow request lasts: usually a few commits, and sometimes very many. */
  Duration stall() {
    return dice.chance(0.85)
        ? dice.between(ofMillis(30), ofMillis(1500))
        : dice.between(ofSeconds(1), ofSeconds(20));
  }
}
