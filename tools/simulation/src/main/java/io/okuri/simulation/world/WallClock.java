package io.okuri.simulation.world;

import static java.time.Duration.ofDays;
import static java.time.Duration.ofHours;
import static java.time.Duration.ofSeconds;

import java.time.Duration;
import java.time.Instant;
import java.time.InstantSource;

/** One node's idea of the time of day. */
final class WallClock implements InstantSource {
  private static final Instant START = Instant.parse("2030-01-01T00:00:00Z");

  private final World world;
  private Instant setTo;
  private long setAt;
  private int speed;

  WallClock(World world) {
    this.world = world;
    this.setTo = START;
    this.speed = 1;
  }

  static Instant trueTime(World world) {
    return START.plusNanos(world.timeline.now());
  }

  @Override
  public Instant instant() {
    return setTo.plusNanos(speed * (world.timeline.now() - setAt));
  }

  void repair() {
    set(Duration.ZERO, 1);
  }

  /** Makes it as wrong as the scenario allows. */
  void disturb() {
    Dice dice = world.dice;
    if (world.scenario.has(Feature.WILD_CLOCKS) && dice.chance(0.6)) {
      Duration error =
          dice.chance(0.6)
              ? dice.between(ofSeconds(1), ofHours(6))
              : ofDays(365L * dice.between(1, 8));
      set(error.multipliedBy(dice.oneOf(-1, 0, 1, 1)), dice.oneOf(1, 1, 1, 0, -1));
      world.journal.fault(() -> "a clock says " + instant() + ", and runs at speed " + speed);
    } else {
      set(world.scenario.has(Feature.SKEW) ? dice.upTo(Scenario.SKEW) : Duration.ZERO, 1);
    }
  }

  private void set(Duration error, int newSpeed) {
    setTo = trueTime(world).plus(error);
    setAt = world.timeline.now();
    speed = newSpeed;
  }
}
