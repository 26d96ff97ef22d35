package io.okuri.engine.receive;

import static java.util.concurrent.CompletableFuture.completedFuture;
import static java.util.concurrent.CompletableFuture.failedFuture;

import io.okuri.Settlement;
import io.okuri.engine.context.NodeContext;
import io.okuri.engine.format.JobRecordCodec;
import io.okuri.engine.hold.ClaimedPosition;
import io.okuri.engine.hold.DecodedReceipt;
import io.okuri.engine.jobstate.JobResult;
import io.okuri.engine.lane.Ordering;
import io.okuri.engine.port.Futures;
import io.okuri.engine.port.MonotonicTime;
import io.okuri.engine.storage.ManifestStore;
import io.okuri.engine.storage.ShardObjects;
import io.okuri.engine.transition.ResultsNeededException;
import io.okuri.engine.transition.Settle;
import io.okuri.engine.value.Bytes;
import io.okuri.engine.value.ObjectId;
import java.time.Duration;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.concurrent.CompletableFuture;

/**
 * Commits acks that leave records. It uploads the results that are too large for the manifest, and
 * divides a long list, so that no commit adds more records than the manifest can take.
 */
final class AckWriter {
  /** Commits one settlement. */
  interface Settler {
    CompletableFuture<List<Settlement>> settle(
        List<DecodedReceipt> receipts, Settle.Verdict verdict, Duration linger);
  }

  private final NodeContext node;
  private final ManifestStore manifests;
  private final ShardObjects objects;
  private final Settler settler;

  AckWriter(NodeContext node, ManifestStore manifests, ShardObjects objects, Settler settler) {
    this.node = node;
    this.manifests = manifests;
    this.objects = objects;
    this.settler = settler;
  }

  /** Takes the results inline, whatever their size. */
  CompletableFuture<List<Settlement>> ack(
      List<DecodedReceipt> receipts, Map<ClaimedPosition, JobResult> results, Duration linger) {
    return ack(receipts, results, linger, node.deadline(linger));
  }

  private CompletableFuture<List<Settlement>> ack(
      List<DecodedReceipt> receipts,
      Map<ClaimedPosition, JobResult> results,
      Duration linger,
      MonotonicTime deadline) {
    List<DecodedReceipt> first =
        receipts.subList(0, keeps() ? stepOf(receipts, results) : receipts.size());
    CompletableFuture<List<Settlement>> acked = ackOnce(first, results, linger, deadline);
    if (first.size() == receipts.size()) {
      return acked;
    }
    // The steps wait for room in order, so that records stay nearly in order of id. But uploads go
    // one at a time, and a FIFO group's ack must not succeed unless the one before it has.
    boolean inTurn =
        manifests.state().definition().ordering() == Ordering.BY_GROUP
            || first.stream().anyMatch(receipt -> isLarge(bytesOf(receipt, results)));
    List<DecodedReceipt> rest = receipts.subList(first.size(), receipts.size());
    return (inTurn ? acked.thenAccept(done -> {}) : Futures.done())
        .thenCompose(
            begun ->
                Futures.allOrUnknownOutcome(
                    List.of(acked, ack(rest, results, Duration.ZERO)),
                    "only some of the receipts may be settled"))
        .thenApply(parts -> parts.stream().flatMap(List::stream).toList());
  }

  private static long bytesOf(DecodedReceipt receipt, Map<ClaimedPosition, JobResult> results) {
    JobResult result = results.get(ClaimedPosition.of(receipt));
    return result == null ? 0 : result.bytes();
  }

  private boolean isLarge(long resultBytes) {
    return resultBytes > node.limits().smallResultBytes();
  }

  private boolean keeps() {
    return manifests.state().settings().keep().isPresent();
  }

  private int stepOf(List<DecodedReceipt> receipts, Map<ClaimedPosition, JobResult> results) {
    int count = 0;
    long small = 0;
    long large = 0;
    while (count < Math.min(receipts.size(), node.limits().recordsAStep())
        && small < node.limits().spillRecordBytes() / 2
        && large < node.uploads().batchBytes()) {
      long bytes = bytesOf(receipts.get(count++), results);
      if (isLarge(bytes)) {
        large += bytes;
      } else {
        small += bytes;
      }
    }
    return count;
  }

  /** A refusal has brought this node's manifest up to date, so the next try has what is needed. */
  private CompletableFuture<List<Settlement>> ackOnce(
      List<DecodedReceipt> receipts,
      Map<ClaimedPosition, JobResult> all,
      Duration linger,
      MonotonicTime deadline) {
    Map<ClaimedPosition, JobResult> results = new LinkedHashMap<>();
    if (!all.isEmpty()) {
      receipts.stream()
          .map(ClaimedPosition::of)
          .forEach(job -> results.computeIfAbsent(job, all::get));
    }
    CompletableFuture<Settle.Ack> verdict =
        keeps()
            ? uploadLarge(results, deadline).thenApply(stored -> new Settle.Ack(stored, false))
            : completedFuture(new Settle.Ack(Map.of(), !results.isEmpty()));
    return Futures.recover(
        verdict.thenCompose(ack -> settler.settle(receipts, ack, linger)),
        failure ->
            failure instanceof ResultsNeededException && !node.loop().hasPassed(deadline)
                ? ack(receipts, results, Duration.ZERO, deadline)
                : failedFuture(failure));
  }

  private CompletableFuture<Map<ClaimedPosition, JobResult>> uploadLarge(
      Map<ClaimedPosition, JobResult> results, MonotonicTime deadline) {
    Map<ClaimedPosition, Bytes> large = new LinkedHashMap<>();
    results.forEach(
        (job, result) -> {
          if (result instanceof JobResult.Inline inline && isLarge(inline.bytes())) {
            large.put(job, inline.value());
          }
        });
    int bytes = large.values().stream().mapToInt(Bytes::length).sum();
    if (bytes <= node.limits().inlineResultBytes()) {
      return completedFuture(results);
    }
    Bytes upload = JobRecordCodec.encodeResults(List.copyOf(large.values()));
    return objects
        .upload(ObjectId.Kind.RESULTS, upload, deadline)
        .thenApply(
            object -> {
              Map<ClaimedPosition, JobResult> stored = new LinkedHashMap<>(results);
              int offset = upload.length() - bytes;
              for (Map.Entry<ClaimedPosition, Bytes> result : large.entrySet()) {
                Bytes value = result.getValue();
                stored.put(
                    result.getKey(),
                    new JobResult.Uploaded(object, offset, value.length(), value.checksum()));
                offset += value.length();
              }
              return stored;
            });
  }
}
