package io.okuri.simulation.world;

/** Ends a run that cannot go on. */
final class Stuck extends RuntimeException {
  Stuck(String why) {
    super(why);
  }
}
