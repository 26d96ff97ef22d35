package io.okuri.simulation.world;

import java.time.Duration;
import java.util.List;
import java.util.SplittableRandom;
import java.util.random.RandomGenerator;

/** The source of every choice. */
final class SeededRandom {
  private final SplittableRandom random;

  SeededRandom(long seed) {
    this.random = new SplittableRandom(seed);
  }

  RandomGenerator split() {
    return random.split();
  }

  boolean chance(double probability) {
    return random.nextDouble() < probability;
  }

  /** Both ends are included. */
  int between(int least, int most) {
    return random.nextInt(least, most + 1);
  }

  /** Evenly spread over the orders of magnitude, so that short times are as common as long ones. */
  Duration between(Duration least, Duration most) {
    double ratio = (double) most.toNanos() / least.toNanos();
    return Duration.ofNanos((long) (least.toNanos() * StrictMath.pow(ratio, random.nextDouble())));
  }

  Duration upTo(Duration most) {
    return Duration.ofNanos(random.nextLong(most.toNanos() + 1));
  }

  int oneOf(int... values) {
    return values[random.nextInt(values.length)];
  }

  <T> T oneOf(List<T> values) {
    return values.get(random.nextInt(values.size()));
  }

  <T> List<T> someOf(List<T> values, double probability) {
    return values.stream().filter(value -> chance(probability)).toList();
  }
}
