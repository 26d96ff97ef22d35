package io.okuri.engine.context;

import io.okuri.engine.port.CoalescingTimer;
import io.okuri.engine.port.EventLoop;
import io.okuri.engine.port.Futures;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.concurrent.CompletableFuture;

/** The work that a node finishes before it closes. */
public final class PendingOperations {
  private final Map<Long, CompletableFuture<?>> open = new LinkedHashMap<>();
  private final CompletableFuture<Void> finished = new CompletableFuture<>();
  private final CoalescingTimer check;
  private long added;
  private boolean closing;

  public PendingOperations(EventLoop loop) {
    // One operation often starts the next as it ends, so an empty set is believed only a turn
    // later.
    this.check =
        new CoalescingTimer(
            loop,
            () -> {
              if (open.isEmpty()) {
                finished.complete(null);
              }
            });
  }

  public void add(CompletableFuture<?> operation) {
    long number = added++;
    open.put(number, operation);
    Futures.whenDone(
        operation,
        () -> {
          open.remove(number);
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
    List.copyOf(open.values()).forEach(operation -> operation.completeExceptionally(reason));
    finished.complete(null);
  }
}
