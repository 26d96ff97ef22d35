package io.okuri.cli.receive;

import io.okuri.Delivery;
import io.okuri.MessageQueue;
import io.okuri.ReceiveOptions;
import io.okuri.Settlement;
import io.okuri.cli.console.CommandFailure;
import io.okuri.cli.console.ExitCode;
import io.okuri.cli.console.HumanText;
import java.time.Duration;
import java.util.Collections;
import java.util.List;
import java.util.concurrent.CompletableFuture;
import java.util.concurrent.CompletionException;

/** Acks each printed batch while the next is being claimed, so that they can share a commit. */
final class AckingStrategy implements ClaimStrategy {
  private final MessageQueue queue;
  private final ReceiveOptions terms;
  private CompletableFuture<List<Settlement>> acking = nothing();
  private boolean ackedGroups;
  private long stale;

  AckingStrategy(MessageQueue queue, ReceiveOptions terms) {
    this.queue = queue;
    this.terms = terms;
  }

  @Override
  public List<Delivery> next(int max) {
    CompletableFuture<List<Delivery>> receiving =
        queue.receiveAsync(ClaimStrategy.upTo(max, terms));
    try {
      awaitAcks();
    } catch (CommandFailure e) {
      receiving.cancel(false);
      throw e;
    }
    List<Delivery> batch = receiving.join();
    // In a FIFO queue the claim may have found only the groups that those acks had yet to unlock.
    return batch.isEmpty() && ackedGroups
        ? queue.receive(ClaimStrategy.upTo(max, terms).withWait(Duration.ZERO))
        : batch;
  }

  @Override
  public void printed(List<Delivery> batch) {
    acking = queue.ackAllAsync(ClaimStrategy.receipts(batch));
    ackedGroups = batch.stream().anyMatch(delivery -> delivery.sequence().isPresent());
  }

  @Override
  public void close() {
    awaitAcks();
    if (stale > 0) {
      throw new CommandFailure(
          ExitCode.STALE_RECEIPT,
          HumanText.count(stale, "printed message")
              + " could not be acked: purged, or received again first. Try a longer --visibility",
          null);
    }
  }

  private void awaitAcks() {
    try {
      stale += Collections.frequency(acking.join(), Settlement.STALE);
    } catch (CompletionException e) {
      throw CommandFailure.of(e).and("The last batch was printed, and may be delivered again");
    } finally {
      acking = nothing();
    }
  }

  private static CompletableFuture<List<Settlement>> nothing() {
    return CompletableFuture.completedFuture(List.of());
  }
}
