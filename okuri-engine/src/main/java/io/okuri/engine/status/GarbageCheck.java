package io.okuri.engine.status;

import static java.util.concurrent.CompletableFuture.completedFuture;

import io.okuri.Finding;
import io.okuri.engine.context.NodeContext;
import io.okuri.engine.format.ShardKeys;
import io.okuri.engine.lane.Lane;
import io.okuri.engine.manifest.ManifestState;
import io.okuri.engine.port.Futures;
import io.okuri.engine.port.RetryingStore;
import io.okuri.engine.read.ExtentWalk;
import io.okuri.engine.read.LoadedObjectReader;
import io.okuri.engine.shard.Shard;
import io.okuri.engine.value.ObjectId;
import java.time.Duration;
import java.util.HashSet;
import java.util.List;
import java.util.Set;
import java.util.UUID;
import java.util.concurrent.CompletableFuture;

/** Looks, in a few requests, for segments that should have been deleted and are still paid for. */
final class GarbageCheck {
  /** A sweep may be minutes away, so fewer than this are no sign of trouble by themselves. */
  private static final int MANY = 200;

  /** A manifest that reaches more segments than this is not worth following for a status. */
  private static final int MAX_SEGMENTS = 2048;

  /** Time for an upload's commit to land, and for a settled segment's delete. */
  private static final Duration SECOND_LOOK = Duration.ofSeconds(2);

  private GarbageCheck() {}

  static CompletableFuture<List<Finding>> of(NodeContext node, Shard shard) {
    RetryingStore bucket = new RetryingStore(node.ports());
    CompletableFuture<List<Finding>> findings =
        look(shard, bucket)
            .thenCompose(
                first ->
                    first.isEmpty()
                        ? completedFuture(0L)
                        : node.loop()
                            .sleep(SECOND_LOOK)
                            .thenCompose(woken -> look(shard, bucket))
                            .thenApply(second -> second.stream().filter(first::contains).count()))
            .thenCompose(
                count ->
                    count == 0 ? completedFuture(List.of()) : tryDeleting(shard, bucket, count));
    return Futures.recover(
        findings,
        failure ->
            completedFuture(
                List.of(
                    new Finding(
                        Finding.Severity.UNSEEN,
                        "garbage",
                        "cannot look for any: " + failure.getMessage()))));
  }

  private static CompletableFuture<Set<ObjectId>> look(Shard shard, RetryingStore bucket) {
    return bucket
        .listSome(shard.keys().objects())
        .thenCompose(
            listed ->
                shard
                    .current()
                    .thenCompose(
                        fresh ->
                            shard.query(
                                (state, reader) ->
                                    unreached(shard.keys(), listed, state, reader))));
  }

  private static Set<ObjectId> unreached(
      ShardKeys keys, List<String> listed, ManifestState state, LoadedObjectReader reader) {
    Set<ObjectId> segments = new HashSet<>();
    listed.forEach(
        key ->
            keys.parse(key)
                .filter(id -> id.kind() == ObjectId.Kind.SEGMENT)
                .ifPresent(segments::add));
    segments.removeIf(
        segment -> state.quarantine().stream().anyMatch(kept -> kept.protects(segment)));
    int left = MAX_SEGMENTS;
    for (Lane lane : state.lanes()) {
      ExtentWalk walk = ExtentWalk.over(lane, state.unsettled(lane), left, reader);
      left -= walk.pieces().size();
      if (left == 0 || !walk.losses().isEmpty()) {
        return Set.of();
      }
      walk.objects().forEach(segments::remove);
    }
    return segments;
  }

  /** Deletes a key that was never written, which changes nothing. */
  private static CompletableFuture<List<Finding>> tryDeleting(
      Shard shard, RetryingStore bucket, long count) {
    String what = "the bucket has segments that are no longer needed (at least " + count + ")";
    return bucket
        .delete(List.of(shard.keys().of(new ObjectId(ObjectId.Kind.SEGMENT, 0, new UUID(0, 0)))))
        .handle(
            (deleted, failure) -> {
              if (failure != null) {
                return warning(
                    what
                        + ", and a delete failed: "
                        + Futures.unwrap(failure).getMessage()
                        + ". If the nodes may not delete either, it grows without end");
              }
              return count < MANY
                  ? List.of()
                  : warning(
                      what + ". Run gc, and if they come back, check that the nodes may delete");
            });
  }

  private static List<Finding> warning(String detail) {
    return List.of(new Finding(Finding.Severity.WARNING, "garbage", detail));
  }
}
