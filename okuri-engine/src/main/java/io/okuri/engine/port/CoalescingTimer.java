package io.okuri.engine.port;

import org.jspecify.annotations.Nullable;

/** A timer that is set again and again, and rings once, at the earliest time asked for. */
public final class CoalescingTimer {
  private record Setting(MonotonicTime when, EventLoop.Timer timer) {}

  private final EventLoop loop;
  private final Runnable task;
  private @Nullable Setting setting;

  public CoalescingTimer(EventLoop loop, Runnable task) {
    this.loop = loop;
    this.task = task;
  }

  public void runBy(MonotonicTime when) {
    if (setting == null || when.isBefore(setting.when())) {
      cancel();
      setting = new Setting(when, loop.at(when, this::ring));
    }
  }

  /** Rings after the current turn, so that whatever else this turn brings is seen together. */
  public void runSoon() {
    runBy(loop.now());
  }

  public void cancel() {
    if (setting != null) {
      setting.timer().cancel();
      setting = null;
    }
  }

  private void ring() {
    setting = null;
    task.run();
  }
}
