package io.okuri.engine.virtual;

import io.okuri.engine.port.EventLoop;
import io.okuri.engine.port.MonotonicTime;
import java.time.Duration;

/** A node's event loop and clock, which can be paused or killed. */
public final class VirtualProcess implements EventLoop {
  private final EventQueue events;
  private final Runnable beforeClockRead;
  private final String name;
  private final VirtualClock clock;

  /** A monotonic clock starts anywhere, even just short of overflow. */
  private final long origin;

  private long pausedUntil;
  private boolean dead;

  /** A process whose monotonic clock is the event queue's own. */
  public VirtualProcess(EventQueue events, String name) {
    this(events, name, 0, () -> {});
  }

  /**
   * A process whose monotonic clock starts at {@code origin}.
   *
   * @param beforeClockRead may let time pass in the middle of a turn
   */
  public VirtualProcess(EventQueue events, String name, long origin, Runnable beforeClockRead) {
    this.events = events;
    this.name = name;
    this.clock = new VirtualClock(events);
    this.origin = origin;
    this.beforeClockRead = beforeClockRead;
  }

  public String name() {
    return name;
  }

  public VirtualClock clock() {
    return clock;
  }

  public boolean isDead() {
    return dead;
  }

  /** It takes no more turns. Requests that have left still land. */
  public void kill() {
    dead = true;
  }

  public void pauseFor(Duration duration) {
    pausedUntil = Math.max(pausedUntil, events.now() + duration.toNanos());
  }

  /** Runs a task in a later turn. */
  public void after(Duration delay, Runnable task) {
    at(now().plus(delay), task);
  }

  @Override
  public MonotonicTime now() {
    beforeClockRead.run();
    return new MonotonicTime(origin + events.now());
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
      scheduled = events.at(when, this::take);
    }

    @Override
    public void cancel() {
      scheduled.cancel();
    }

    private void take() {
      if (!dead && events.now() < pausedUntil) {
        schedule(pausedUntil);
      } else if (!dead) {
        task.run();
      }
    }
  }
}
