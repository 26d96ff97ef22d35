package io.okuri.engine.context;

import java.util.LinkedHashSet;
import java.util.List;
import java.util.Set;
import java.util.function.LongSupplier;

/** Counts the bytes that a node holds for one purpose, across all its queues. */
public final class ByteQuota {
  private final LongSupplier capacity;
  private final Set<Runnable> waiting = new LinkedHashSet<>();
  private long used;

  public ByteQuota(LongSupplier capacity) {
    this.capacity = capacity;
  }

  public boolean isFull() {
    return used >= capacity.getAsLong();
  }

  public void add(long bytes) {
    used += bytes;
  }

  public void remove(long bytes) {
    used -= bytes;
    if (!waiting.isEmpty() && !isFull()) {
      List<Runnable> woken = List.copyOf(waiting);
      waiting.clear();
      woken.forEach(Runnable::run);
    }
  }

  /** Runs a task once, when a removal next leaves room. */
  public void whenFree(Runnable task) {
    waiting.add(task);
  }
}
