package io.okuri.simulation.world;

import io.okuri.engine.port.EventLoop;
import io.okuri.engine.port.MonotonicTime;
import java.time.Duration;
import java.util.List;

/** The process that a node runs in, which can be stopped for a while or killed. */
final class Host implements EventLoop {
  private final World world;
  private final String name;
  private final WallClock clock;

  /** A monotonic clock starts anywhere, even just short of overflow. */
  private final long origin;

  private long pausedUntil;
  private boolean dead;

  Host(World world) {
    this.world = world;
    this.name = "n" + world.nextSerial();
    this.clock = new WallClock(world);
    this.origin = world.dice.oneOf(List.of(0L, -1L << 50, Long.MAX_VALUE - 5_000_000_000L));
  }

  String name() {
    return name;
  }

  WallClock clock() {
    return clock;
  }

  boolean isDead() {
    return dead;
  }

  /** Whatever the rest of this turn does reaches neither the bucket nor a client. */
  void kill() {
    dead = true;
  }

  void pauseFor(Duration duration) {
    pausedUntil = Math.max(pausedUntil, world.timeline.now() + duration.toNanos());
  }

  /** Runs a task in a later turn. */
  void after(Duration delay, Runnable task) {
    at(now().plus(delay), task);
  }

  @Override
  public MonotonicTime now() {
    world.weather.maybeHiccup();
    return new MonotonicTime(origin + world.timeline.now());
  }

  @Override
  public Timer at(MonotonicTime when, Runnable task) {
    Turn turn = new Turn(task);
    turn.schedule(when.nanos() - origin);
    return turn;
  }

  private final class Turn implements Timer {
    private final Runnable task;
    private Timer scheduled = () -> {};

    Turn(Runnable task) {
      this.task = task;
    }

    void schedule(long when) {
      scheduled = world.timeline.at(when, this::take);
    }

    @Override
    public void cancel() {
      scheduled.cancel();
    }

    private void take() {
      if (!dead && world.timeline.now() < pausedUntil) {
        schedule(pausedUntil);
      } else if (!dead) {
        task.run();
      }
    }
  }
}
