package io.okuri.engine.worker;

import static java.util.Objects.requireNonNull;

import io.okuri.engine.context.ByteQuota;
import io.okuri.engine.lane.DeliveryMetadata;
import io.okuri.engine.port.MonotonicTime;
import io.okuri.engine.receive.ClaimedMessage;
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

/** The tasks that have not started. Of each FIFO group, one batch runs at a time. */
final class TaskQueue {
  private final Map<Long, Deque<WorkerTask>> byGroup = new LinkedHashMap<>();

  /** The lines that have tasks and may give them, longest waiting first. */
  private final Set<Long> free = new LinkedHashSet<>();

  /** For each group that has any, the tasks that have started and are not settled. */
  private final Map<Long, Set<WorkerTask>> started = new HashMap<>();

  private final ByteQuota nodeQuota;
  private int size;
  private long bytes;

  TaskQueue(ByteQuota nodeQuota) {
    this.nodeQuota = nodeQuota;
  }

  long bytes() {
    return bytes;
  }

  int size() {
    return size;
  }

  /** Whether {@link #take} would give any. */
  boolean hasFree() {
    return !free.isEmpty();
  }

  void add(WorkerTask task) {
    byGroup.computeIfAbsent(task.group(), group -> new ArrayDeque<>()).add(task);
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
  List<WorkerTask> take(int max) {
    List<WorkerTask> batch = new ArrayList<>();
    while (!free.isEmpty()) {
      long group = free.iterator().next();
      Deque<WorkerTask> waiting = requireNonNull(byGroup.get(group));
      int before = batch.size();
      while (!waiting.isEmpty() && mayJoin(batch, waiting.getFirst(), max)) {
        batch.add(waiting.remove());
      }
      if (batch.size() == before) {
        break;
      }
      if (group != DeliveryMetadata.NO_GROUP) {
        started.put(group, new HashSet<>(batch.subList(before, batch.size())));
        free.remove(group);
      }
      forgetIfEmpty(group, waiting);
    }
    countOut(batch);
    return batch;
  }

  /**
   * Lets a task's group go on. Doing so before the ack was committed would be quicker, but after a
   * crash the group would then go back over messages that had been followed by others.
   */
  void settled(WorkerTask task) {
    Set<WorkerTask> left = started.get(task.group());
    if (left != null && left.remove(task) && left.isEmpty()) {
      started.remove(task.group());
      if (byGroup.containsKey(task.group())) {
        free.add(task.group());
      }
    }
  }

  /** Removes a group's tasks, which must not run before one that did not succeed. */
  List<WorkerTask> removeGroup(long group) {
    return group == DeliveryMetadata.NO_GROUP ? List.of() : remove(group, task -> true);
  }

  /** Removes the tasks of some kind, each with the whole of its group. */
  List<WorkerTask> removeIf(Predicate<WorkerTask> kind) {
    List<WorkerTask> removed = new ArrayList<>();
    for (long group : List.copyOf(byGroup.keySet())) {
      if (requireNonNull(byGroup.get(group)).stream().anyMatch(kind)) {
        removed.addAll(
            group == DeliveryMetadata.NO_GROUP ? remove(group, kind) : removeGroup(group));
      }
    }
    return removed;
  }

  /** A FIFO group has one holder, so what still waits from an earlier claim of it is stale. */
  List<WorkerTask> removeOvertakenBy(List<ClaimedMessage> arrivals) {
    Map<Long, Long> tokens = new HashMap<>();
    arrivals.forEach(m -> tokens.merge(m.grant().hold().group(), m.grant().token(), Math::min));
    return removeIf(task -> task.grant().token() < tokens.getOrDefault(task.group(), 0L));
  }

  Optional<MonotonicTime> earliestStartBy() {
    return byGroup.values().stream()
        .flatMap(Deque::stream)
        .map(WorkerTask::startBy)
        .reduce(MonotonicTime::min);
  }

  private List<WorkerTask> remove(long group, Predicate<WorkerTask> kind) {
    Deque<WorkerTask> waiting = byGroup.getOrDefault(group, new ArrayDeque<>());
    // Each is judged once: with a real clock, a second look may give another answer.
    List<WorkerTask> removed = new ArrayList<>();
    for (int left = waiting.size(); left > 0; left--) {
      WorkerTask task = waiting.remove();
      (kind.test(task) ? removed : waiting).add(task);
    }
    countOut(removed);
    forgetIfEmpty(group, waiting);
    return removed;
  }

  private void countOut(List<WorkerTask> tasks) {
    for (WorkerTask task : tasks) {
      size--;
      bytes -= task.size();
      nodeQuota.remove(task.size());
    }
  }

  private void forgetIfEmpty(long group, Deque<WorkerTask> waiting) {
    if (waiting.isEmpty()) {
      byGroup.remove(group);
      free.remove(group);
    }
  }

  private static boolean mayJoin(List<WorkerTask> batch, WorkerTask task, int max) {
    return batch.isEmpty()
        || (batch.size() < max && !task.runsAlone() && !batch.get(0).runsAlone());
  }
}
