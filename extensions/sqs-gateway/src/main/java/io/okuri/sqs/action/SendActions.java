package io.okuri.sqs.action;

import static java.util.concurrent.CompletableFuture.completedFuture;

import io.okuri.MessageQueue;
import io.okuri.QueueSettings;
import io.okuri.sqs.mapping.OutgoingMessage;
import io.okuri.sqs.protocol.ActionRequest;
import io.okuri.sqs.protocol.ErrorTranslator;
import io.okuri.sqs.protocol.SqsError;
import io.okuri.sqs.protocol.SqsLimits;
import io.okuri.sqs.state.GatewayMetrics;
import io.okuri.sqs.state.QueueCache;
import io.okuri.sqs.util.Futures;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.concurrent.CompletableFuture;

/** The actions that send. They linger, so that all clients' sends share commits. */
final class SendActions {
  private final QueueCache queues;
  private final ErrorTranslator errors;
  private final GatewayMetrics metrics;

  SendActions(QueueCache queues, ErrorTranslator errors, GatewayMetrics metrics) {
    this.queues = queues;
    this.errors = errors;
    this.metrics = metrics;
  }

  CompletableFuture<Map<String, Object>> send(ActionRequest call) {
    return queues.with(
        call.queue(),
        open ->
            open.settings()
                .thenCompose(
                    settings ->
                        send(
                            open.queue(),
                            OutgoingMessage.parse(call.input(), call.trace(), settings))));
  }

  CompletableFuture<Map<String, Object>> sendBatch(ActionRequest call) {
    BatchRequest batch = new BatchRequest(call.input());
    return queues.with(
        call.queue(),
        open ->
            open.settings()
                .thenCompose(
                    settings -> send(open.queue(), parse(batch, call.trace(), settings), batch)));
  }

  /** An entry that is refused fails alone, except in a FIFO queue, where it would leave a gap. */
  private static List<CompletableFuture<OutgoingMessage>> parse(
      BatchRequest batch, Optional<String> trace, QueueSettings settings) {
    List<CompletableFuture<OutgoingMessage>> parsed =
        batch.each(entry -> completedFuture(OutgoingMessage.parseEntry(entry, trace, settings)));
    long size = 0;
    for (int i = 0; i < parsed.size(); i++) {
      size +=
          Futures.hasSucceeded(parsed.get(i))
              ? parsed.get(i).join().size()
              : OutgoingMessage.leastSize(batch.entries().get(i));
    }
    if (size > SqsLimits.MESSAGE_BYTES) {
      throw SqsError.BATCH_TOO_LONG.because(
          "A batch may have "
              + SqsLimits.MESSAGE_BYTES
              + " bytes at most. You have sent "
              + size
              + ".");
    }
    if (settings.fifo()) {
      parsed.forEach(CompletableFuture::join);
    }
    return parsed;
  }

  private CompletableFuture<Map<String, Object>> send(
      MessageQueue queue, List<CompletableFuture<OutgoingMessage>> parsed, BatchRequest batch) {
    // Each is complete already, so the sends start here and in order, as a FIFO group needs.
    return batch.reply(
        parsed.stream().map(entry -> entry.thenCompose(outgoing -> send(queue, outgoing))).toList(),
        errors);
  }

  private CompletableFuture<Map<String, Object>> send(
      MessageQueue queue, OutgoingMessage outgoing) {
    return queue
        .sendAsync(outgoing.message())
        .thenApply(
            sent -> {
              metrics.count(
                  sent.repeat() ? GatewayMetrics.Event.REPEATED : GatewayMetrics.Event.SENT, 1);
              return outgoing.reply(sent);
            });
  }
}
