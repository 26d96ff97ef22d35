package io.okuri.engine.status;

import io.okuri.Finding;
import io.okuri.engine.context.NodeContext;
import io.okuri.engine.fleet.PeerObjects;
import io.okuri.engine.manifest.CommitHistory;
import io.okuri.engine.manifest.CoordinatorRecord;
import io.okuri.engine.shard.Shard;
import io.okuri.engine.value.Formats;
import java.time.Instant;
import java.util.List;
import java.util.Optional;
import java.util.concurrent.CompletableFuture;
import java.util.stream.Stream;

/** Who coordinates, and whether a crowd is writing to a queue without it. */
final class FleetFindings {
  /** So many different writers among a shard's latest commits spend much of their time racing. */
  private static final int CROWD = 8;

  private FleetFindings() {}

  /**
   * Credentials that are limited to a queue's own keys may not read the record, which is no fault.
   */
  static CompletableFuture<List<Finding>> of(NodeContext node, List<Shard> shards) {
    return new PeerObjects(node.ports())
        .read()
        .handle(
            (read, unseen) ->
                unseen == null ? read.inOffice() : Optional.<CoordinatorRecord>empty())
        .thenApply(
            coordinator ->
                Stream.concat(
                        coordinator
                            .map(record -> named(record, shards, node.ports().now()))
                            .stream(),
                        contention(shards, coordinator.isPresent()).stream())
                    .toList());
  }

  private static Finding named(CoordinatorRecord record, List<Shard> shards, Instant now) {
    int users =
        shards.stream()
            .mapToInt(shard -> shard.state().sections().forwards().liveAt(now).records().size())
            .max()
            .orElse(0);
    return new Finding(
        Finding.Severity.OK,
        "coordinator",
        "the bucket names node %s at %s, in term %d, which may have died since. %s"
            .formatted(
                FindingText.quoted(record.name()),
                record.address(),
                record.term(),
                !Formats.hasV2(shards.get(0).state().settings())
                    ? "This queue has format 1, and cannot use it until 'okuri upgrade'"
                    : "Nodes that have used one for this queue in the last two minutes: " + users));
  }

  private static Optional<Finding> contention(List<Shard> shards, boolean coordinated) {
    long writers =
        shards.stream()
            .mapToLong(shard -> recentWriters(shard.head().orElseThrow().history()))
            .max()
            .orElse(0);
    if (writers < CROWD) {
      return Optional.empty();
    }
    String remedy =
        !Formats.hasV2(shards.get(0).state().settings())
            ? "Upgrade the queue, and give the nodes peers (--peers), so that one commits for all"
            : coordinated
                ? "They do not use the coordinator. Give them peers (--peers), or read in their logs why they cannot"
                : "Give the nodes peers (--peers), so that one commits for all";
    return Optional.of(
        new Finding(
            Finding.Severity.WARNING,
            "contention",
            "at least %d nodes shared the latest commits, so each waits for the others and pays for requests of its own. %s"
                .formatted(writers, remedy)));
  }

  private static long recentWriters(CommitHistory history) {
    return history.writers().stream()
        .filter(
            commit -> commit.attempt() > 1 && history.sequence() - commit.sequence() < 4 * CROWD)
        .count();
  }
}
