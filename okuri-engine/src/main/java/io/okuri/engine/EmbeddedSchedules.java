package io.okuri.engine;

import static java.util.Objects.requireNonNull;

import io.okuri.Message;
import io.okuri.Schedule;
import io.okuri.ScheduleStatus;
import io.okuri.Schedules;
import io.okuri.engine.queue.ScheduleOperations;
import java.util.List;
import java.util.Optional;
import java.util.UUID;

/** The calls on a queue's schedules, each blocking until the loop has answered it. */
record EmbeddedSchedules(LoopBridge bridge, ScheduleOperations schedules) implements Schedules {
  @Override
  public ScheduleStatus put(String name, Schedule schedule, Message message) {
    return bridge.run(() -> schedules.put(name, schedule, message));
  }

  @Override
  public List<ScheduleStatus> list() {
    return bridge.read(schedules::list);
  }

  @Override
  public boolean pause(String name) {
    requireNonNull(name);
    return bridge.run(() -> schedules.setPaused(name, true));
  }

  @Override
  public boolean resume(String name) {
    requireNonNull(name);
    return bridge.run(() -> schedules.setPaused(name, false));
  }

  @Override
  public Optional<UUID> runNow(String name) {
    requireNonNull(name);
    return bridge.run(() -> schedules.runNow(name));
  }

  @Override
  public boolean remove(String name) {
    requireNonNull(name);
    return bridge.run(() -> schedules.remove(name));
  }
}
