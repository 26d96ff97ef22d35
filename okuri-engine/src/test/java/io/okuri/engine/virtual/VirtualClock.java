package io.okuri.engine.virtual;

import java.time.Duration;
import java.time.Instant;
import java.time.InstantSource;

/** One process's time of day, which is right until it is set wrong. */
public final class VirtualClock implements InstantSource {
  /** The true time at which every run begins. */
  public static final Instant START = Instant.parse("2030-01-01T00:00:00Z");

  private final EventQueue events;
  private Instant setTo = START;
  private long setAt;
  private int speed = 1;

  VirtualClock(EventQueue events) {
    this.events = events;
  }

  @Override
  public Instant instant() {
    return setTo.plusNanos(speed * (events.now() - setAt));
  }

  /**
   * Puts it this far from the true time. At speed 0 it then stands, and at -1 it runs backwards.
   */
  public void set(Duration error, int newSpeed) {
    setTo = START.plusNanos(events.now()).plus(error);
    setAt = events.now();
    speed = newSpeed;
  }

  public void repair() {
    set(Duration.ZERO, 1);
  }
}
