package io.okuri.sqs.action;

import io.okuri.MessageQueue;
import io.okuri.Receipt;
import io.okuri.Settlement;
import io.okuri.sqs.protocol.ActionRequest;
import io.okuri.sqs.protocol.ErrorTranslator;
import io.okuri.sqs.protocol.Fields;
import io.okuri.sqs.protocol.SqsError;
import io.okuri.sqs.protocol.SqsErrorException;
import io.okuri.sqs.protocol.SqsLimits;
import io.okuri.sqs.state.GatewayMetrics;
import io.okuri.sqs.state.QueueCache;
import java.time.Duration;
import java.util.List;
import java.util.Map;
import java.util.concurrent.CompletableFuture;
import java.util.function.Function;
import java.util.stream.IntStream;

/** The actions that take receipt handles. A handle is okuri's own receipt, so any node takes it. */
final class ReceiptActions {
  private static final String HANDLE = "ReceiptHandle";

  private final QueueCache queues;
  private final ErrorTranslator errors;
  private final GatewayMetrics metrics;

  ReceiptActions(QueueCache queues, ErrorTranslator errors, GatewayMetrics metrics) {
    this.queues = queues;
    this.errors = errors;
    this.metrics = metrics;
  }

  CompletableFuture<Map<String, Object>> delete(ActionRequest call) {
    return queues.with(call.queue(), open -> delete(open.queue(), call.input()));
  }

  CompletableFuture<Map<String, Object>> deleteBatch(ActionRequest call) {
    BatchRequest batch = new BatchRequest(call.input());
    return queues.with(call.queue(), open -> batch.reply(deleteAll(open.queue(), batch), errors));
  }

  CompletableFuture<Map<String, Object>> changeVisibility(ActionRequest call) {
    return queues.with(call.queue(), open -> changeVisibility(open.queue(), call.input()));
  }

  CompletableFuture<Map<String, Object>> changeVisibilityBatch(ActionRequest call) {
    BatchRequest batch = new BatchRequest(call.input());
    return queues.with(
        call.queue(),
        open -> batch.reply(batch.each(entry -> changeVisibility(open.queue(), entry)), errors));
  }

  /** One call is cheaper than ten, but one bad handle refuses it whole. */
  private List<CompletableFuture<Map<String, Object>>> deleteAll(
      MessageQueue queue, BatchRequest batch) {
    try {
      List<Fields> entries = batch.entries();
      CompletableFuture<List<Settlement>> all = settle(entries, queue::ackAllAsync);
      return IntStream.range(0, entries.size())
          .mapToObj(i -> all.thenApply(settled -> deleted(settled.get(i))))
          .toList();
    } catch (SqsErrorException someHandleIsBad) {
      return batch.each(entry -> delete(queue, entry));
    }
  }

  private CompletableFuture<Map<String, Object>> delete(MessageQueue queue, Fields entry) {
    return settle(List.of(entry), queue::ackAllAsync).thenApply(settled -> deleted(settled.get(0)));
  }

  /** As in SQS, a stale handle deletes nothing and is no error: SDKs repeat deletes. */
  private Map<String, Object> deleted(Settlement settlement) {
    metrics.count(
        settlement == Settlement.APPLIED
            ? GatewayMetrics.Event.DELETED
            : GatewayMetrics.Event.STALE,
        1);
    return Map.of();
  }

  /** An extension even for zero, since a nack would spoil the handle, which SQS does not. */
  private CompletableFuture<Map<String, Object>> changeVisibility(
      MessageQueue queue, Fields entry) {
    Duration visibility =
        entry
            .seconds("VisibilityTimeout", SqsLimits.VISIBILITY)
            .orElseThrow(() -> Fields.missing("VisibilityTimeout"));
    return settle(List.of(entry), receipts -> queue.extendAllAsync(receipts, visibility))
        .thenApply(
            settled -> {
              if (settled.get(0) == Settlement.STALE) {
                metrics.count(GatewayMetrics.Event.STALE, 1);
                throw SqsError.INVALID_PARAMETER.because(
                    "The receipt handle has expired. Message does not exist or is not available for visibility timeout change.");
              }
              return Map.of();
            });
  }

  private static CompletableFuture<List<Settlement>> settle(
      List<Fields> entries, Function<List<Receipt>, CompletableFuture<List<Settlement>>> start) {
    try {
      return start.apply(entries.stream().map(entry -> new Receipt(entry.text(HANDLE))).toList());
    } catch (IllegalArgumentException e) {
      throw SqsError.INVALID_RECEIPT.because(
          "The receipt handle is garbled, or is another queue's.");
    }
  }
}
