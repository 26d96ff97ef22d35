package io.okuri.engine.virtual;

import io.okuri.engine.port.EventLoop;
import java.time.Duration;
import java.util.PriorityQueue;
import java.util.function.BooleanSupplier;
import org.jspecify.annotations.Nullable;

/** True time, and the one queue of everything that is going to happen. */
public final class EventQueue {
  /** No honest run comes near this many steps, so one that takes more is spinning. */
  private static final long MAX_STEPS = 20_000_000;

  private final PriorityQueue<Entry> entries = new PriorityQueue<>();
  private long now;
  private long added;
  private long steps;

  private static final class Entry implements Comparable<Entry>, EventLoop.Timer {
    final long at;
    final long order;
    @Nullable Runnable task;

    Entry(long at, long order, Runnable task) {
      this.at = at;
      this.order = order;
      this.task = task;
    }

    @Override
    public void cancel() {
      task = null;
    }

    @Override
    public int compareTo(Entry other) {
      return at != other.at ? Long.compare(at, other.at) : Long.compare(order, other.order);
    }
  }

  /** In nanoseconds since the run began. */
  public long now() {
    return now;
  }

  /** Has time pass in the middle of a turn. Whatever falls due meanwhile happens late, in order. */
  public void slip(Duration duration) {
    now += duration.toNanos();
  }

  public EventLoop.Timer at(long when, Runnable task) {
    Entry entry = new Entry(Math.max(now, when), added++, task);
    entries.add(entry);
    return entry;
  }

  public void after(Duration delay, Runnable task) {
    at(now + delay.toNanos(), task);
  }

  public void run(Duration duration) {
    runUntil(() -> false, duration);
  }

  /** Says whether the condition came true within the limit. */
  public boolean runUntil(BooleanSupplier condition, Duration limit) {
    long end = now + limit.toNanos();
    while (!condition.getAsBoolean()) {
      if (entries.isEmpty() || entries.element().at > end) {
        now = Math.max(now, end);
        return false;
      }
      Entry entry = entries.remove();
      now = Math.max(now, entry.at);
      if (++steps > MAX_STEPS) {
        throw new StuckException("some node is spinning");
      }
      if (entry.task != null) {
        entry.task.run();
      }
    }
    return true;
  }
}
