package io.okuri.engine.worker;

import static java.util.Objects.requireNonNull;

import io.okuri.engine.model.Traits;
import io.okuri.engine.port.Moment;
import io.okuri.engine.shard.ByteQuota;
import io.okuri.engine.shard.Claimed;
import java.util.ArrayDeque;
import java.util.ArrayList;
import java.util.Deque;
import java.util.HashMap;
import java.util.HashSet;
import java.util.LinkedHashMap;
import java.util.LinkedHashSet;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.Set;
import java.util.function.Predicate;

/** The tasks that have not started. Each FIFO group is a line, of which one part runs at a time. */
final class Backlog {
  private final Map<Long, Deque<Task>> lines = new LinkedHashMap<>();

  /** The lines that have tasks and may give them, longest waiting first. */
  private final Set<Long> free = new LinkedHashSet<>();

  /** For each group that has any, the tasks that have started and are not settled. */
  private final Map<Long, Set<Task>> started = new HashMap<>();

  private final ByteQuota nodeQuota;
  private int size;
  private long bytes;

  Backlog(ByteQuota nodeQuota) {
    this.nodeQuota = nodeQuota;
  }

  long bytes() {
    return bytes;
  }

  int size() {
    return size;
  }

  void add(Task task) {
    lines.computeIfAbsent(task.group(), group -> new ArrayDeque<>()).add(task);
    size++;
    bytes += task.size();
    nodeQuota.add(task.size());
    if (!started.containsKey(task.group())) {
      free.add(task.group());
    }
  }

  /**
   * The tasks for one call of the handler. Their groups give no more until they are {@link
   * #settled}.
   */
  List<Task> take(int max) {
    List<Task> batch = new ArrayList<>();
    while (!free.isEmpty()) {
      long group = free.iterator().next();
      Deque<Task> line = requireNonNull(lines.get(group));
      int before = batch.size();
      while (!line.isEmpty() && mayJoin(batch, line.getFirst(), max)) {
        batch.add(line.remove());
      }
      if (batch.size() == before) {
        break;
      }
      if (group != Traits.NO_GROUP) {
        started.put(group, new HashSet<>(batch.subList(before, batch.size())));
        free.remove(group);
      }
      forgetIfEmpty(group, line);
    }
    countOut(batch);
    return batch;
  }

  /**
   * Lets a task's group go on. Doing so before the ack was committed would be quicker, but after a
   * crash the group would then go back over messages that had been followed by others.
   */
  void settled(Task task) {
    Set<Task> left = started.get(task.group());
    if (left != null && left.remove(task) && left.isEmpty()) {
      started.remove(task.group());
      if (lines.containsKey(task.group())) {
        free.add(task.group());
      }
    }
  }

  /** Removes a group's tasks, which must not run before one that did not succeed. */
  List<Task> removeGroup(long group) {
    return group == Traits.NO_GROUP ? List.of() : remove(group, task -> true);
  }

  /** Removes the tasks of some kind, each with the whole of its group. */
  List<Task> removeIf(Predicate<Task> kind) {
    List<Task> removed = new ArrayList<>();
    for (long group : List.copyOf(lines.keySet())) {
      if (requireNonNull(lines.get(group)).stream().anyMatch(kind)) {
        removed.addAll(group == Traits.NO_GROUP ? remove(group, kind) : removeGroup(group));
      }
    }
    return removed;
  }

  /** A FIFO group has one holder, so what still waits from an earlier claim of it is stale. */
  List<Task> removeOvertakenBy(List<Claimed> arrivals) {
    Map<Long, Long> tokens = new HashMap<>();
    arrivals.forEach(m -> tokens.merge(m.grant().hold().group(), m.grant().token(), Math::min));
    return removeIf(task -> task.grant().token() < tokens.getOrDefault(task.group(), 0L));
  }

  Optional<Moment> earliestStartBy() {
    return lines.values().stream().flatMap(Deque::stream).map(Task::startBy).reduce(Moment::min);
  }

  private List<Task> remove(long group, Predicate<Task> kind) {
    Deque<Task> line = lines.getOrDefault(group, new ArrayDeque<>());
    // Each is judged once: with a real clock, a second look may give another answer.
    List<Task> removed = new ArrayList<>();
    for (int left = line.size(); left > 0; left--) {
      Task task = line.remove();
      (kind.test(task) ? removed : line).add(task);
    }
    countOut(removed);
    forgetIfEmpty(group, line);
    return removed;
  }

  private void countOut(List<Task> tasks) {
    for (Task task : tasks) {
      size--;
      bytes -= task.size();
      nodeQuota.remove(task.size());
    }
  }

  private void forgetIfEmpty(long group, Deque<Task> line) {
    if (line.isEmpty()) {
      lines.remove(group);
      free.remove(group);
    }
  }

  private static boolean mayJoin(List<Task> batch, Task task, int max) {
    return batch.isEmpty()
        || (batch.size() < max && !task.runsAlone() && !batch.get(0).runsAlone());
  }
}
