package io.okuri.engine.shard;

import io.okuri.engine.port.Alarm;
import io.okuri.engine.port.Futures;
import io.okuri.engine.port.Loop;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.concurrent.CompletableFuture;

/** The work that a node finishes before it closes. */
public final class Errands {
  private final Map<Long, CompletableFuture<?>> open = new LinkedHashMap<>();
  private final CompletableFuture<Void> finished = new CompletableFuture<>();
  private final Alarm check;
  private long added;
  private boolean closing;

  public Errands(Loop loop) {
    // One errand often starts the next as it ends, so an empty set is believed only a turn later.
    this.check =
        new Alarm(
            loop,
            () -> {
              if (open.isEmpty()) {
                finished.complete(null);
              }
            });
  }

  public void add(CompletableFuture<?> errand) {
    long number = added++;
    open.put(number, errand);
    Futures.whenOver(
        errand,
        () -> {
          open.remove(number);
          if (closing) {
            check.ringSoon();
          }
        });
  }

  public boolean isClosing() {
    return closing;
  }

  /** Completes once no errand is left. */
  public CompletableFuture<Void> close() {
    closing = true;
    check.ringSoon();
    return finished;
  }

  public void abandon(RuntimeException reason) {
    List.copyOf(open.values()).forEach(errand -> errand.completeExceptionally(reason));
    finished.complete(null);
  }
}
