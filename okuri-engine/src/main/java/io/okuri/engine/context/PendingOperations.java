package io.okuri.engine.context;

import io.okuri.engine.port.CoalescingTimer;
import io.okuri.engine.port.EventLoop;
import io.okuri.engine.port.Futures;
import java.util.ArrayList;
import java.util.List;
import java.util.concurrent.CompletableFuture;

/** The work that a node finishes before it closes. */
public final class PendingOperations {
  /** A link in a ring. Every send has one, and a hash map's entry would cost more. */
  private static final class Entry {
    final CompletableFuture<?> operation;
    Entry previous = this;
    Entry next = this;

    Entry(CompletableFuture<?> operation) {
      this.operation = operation;
    }
  }

  private final Entry head = new Entry(Futures.done());
  private final CompletableFuture<Void> finished = new CompletableFuture<>();
  private final CoalescingTimer check;
  private boolean closing;

  public PendingOperations(EventLoop loop) {
    // One operation often starts the next as it ends, so an empty set is believed only a turn
    // later.
    this.check =
        new CoalescingTimer(
            loop,
            () -> {
              if (head.next == head) {
                finished.complete(null);
              }
            });
  }

  public void add(CompletableFuture<?> operation) {
    Entry entry = new Entry(operation);
    entry.previous = head.previous;
    entry.next = head;
    head.previous.next = entry;
    head.previous = entry;
    Futures.whenDone(
        operation,
        () -> {
          entry.previous.next = entry.next;
          entry.next.previous = entry.previous;
          entry.previous = entry; // So that a dead entry in the old generation keeps no other.
          entry.next = entry;
          if (closing) {
            check.runSoon();
          }
        });
  }

  public boolean isClosing() {
    return closing;
  }

  /** Completes once no operation is left. */
  public CompletableFuture<Void> close() {
    closing = true;
    check.runSoon();
    return finished;
  }

  public void abandon(RuntimeException reason) {
    List<CompletableFuture<?>> open = new ArrayList<>();
    for (Entry entry = head.next; entry != head; entry = entry.next) {
      open.add(entry.operation);
    }
    open.forEach(operation -> operation.completeExceptionally(reason));
    finished.complete(null);
  }
}
