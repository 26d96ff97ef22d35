package io.okuri.sqs;

import static java.util.concurrent.CompletableFuture.completedFuture;

import io.okuri.MessageQueue;
import io.okuri.QueueSettings;
import java.util.List;
import java.util.Map;
import java.util.concurrent.CompletableFuture;

/** The actions that send. They linger, so that all clients' sends share commits. */
final class Sends {
  private final Queues queues;
  private final Failures failures;
  private final Metrics metrics;

  Sends(Queues queues, Failures failures, Metrics metrics) {
    this.queues = queues;
    this.failures = failures;
    this.metrics = metrics;
  }

  CompletableFuture<Map<String, Object>> send(Call call) {
    return queues.with(
        call.queue(),
        open ->
            open.settings()
                .thenCompose(
                    settings -> send(open.queue(), Outgoing.parse(call.input(), settings))));
  }

  CompletableFuture<Map<String, Object>> sendBatch(Call call) {
    Batch batch = new Batch(call.input());
    return queues.with(
        call.queue(),
        open -> open.settings().thenCompose(settings -> send(open.queue(), settings, batch)));
  }

  private CompletableFuture<Map<String, Object>> send(
      MessageQueue queue, QueueSettings settings, Batch batch) {
    List<CompletableFuture<Outgoing>> parsed =
        batch.each(entry -> completedFuture(Outgoing.parse(entry, settings)));
    int size =
        parsed.stream()
            .filter(entry -> !entry.isCompletedExceptionally())
            .mapToInt(entry -> entry.join().size())
            .sum();
    if (size > Limits.MESSAGE_BYTES) {
      throw SqsError.BATCH_TOO_LONG.because(
          "A batch may have "
              + Limits.MESSAGE_BYTES
              + " bytes at most. You have sent "
              + size
              + ".");
    }
    // Each is complete already, so the sends start here and in order, as a FIFO group needs.
    return batch.reply(
        parsed.stream().map(entry -> entry.thenCompose(outgoing -> send(queue, outgoing))).toList(),
        failures);
  }

  private CompletableFuture<Map<String, Object>> send(MessageQueue queue, Outgoing outgoing) {
    return queue
        .sendAsync(outgoing.message())
        .thenApply(
            sent -> {
              metrics.count(sent.repeat() ? Metrics.Event.REPEATED : Metrics.Event.SENT, 1);
              return outgoing.reply(sent);
            });
  }
}
