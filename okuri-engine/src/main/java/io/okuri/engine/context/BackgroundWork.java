package io.okuri.engine.context;

import io.okuri.OkuriException;
import io.okuri.QueueName;
import io.okuri.engine.port.Futures;
import java.util.concurrent.CompletableFuture;

/** One queue's work that no caller waits for, and its faults, which no caller would hear of. */
public record BackgroundWork(NodeContext node, QueueName queue) {
  /** Reports the work's failure, and has the node wait for it when it closes. */
  public void run(CompletableFuture<?> work) {
    node.pending().add(work);
    Futures.when(work, done -> {}, this::report);
  }

  /** Tells the log and the listener. */
  public void report(RuntimeException fault) {
    node.listener()
        .onFault(
            queue,
            fault instanceof OkuriException known ? known : new OkuriException("" + fault, fault));
  }
}
