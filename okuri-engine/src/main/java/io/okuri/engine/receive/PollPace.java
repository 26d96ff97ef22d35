package io.okuri.engine.receive;

import static io.okuri.engine.value.Comparables.min;

import io.okuri.engine.commit.GroupCommitter;
import io.okuri.engine.commit.ShardContext;
import io.okuri.engine.context.NodeContext;
import io.okuri.engine.port.MonotonicTime;
import io.okuri.engine.storage.ManifestStore;
import java.time.Duration;
import java.time.Instant;
import java.util.Collections;
import java.util.List;

/**
 * Decides when a shard is next polled. Polls come quickly after one has paid off, and slow down
 * from there. Other nodes' commits do not hasten them, or every node of a crowd would poll flat
 * out.
 */
final class PollPace {
  private static final Duration FASTEST = Duration.ofMillis(50);

  /** The most that a crowd slows a poll for a message that is known to come due. */
  private static final Duration SLOWEST_WHEN_DUE = Duration.ofSeconds(1);

  private static final int FEW = 4;

  private final NodeContext node;
  private final ManifestStore manifests;
  private final GroupCommitter committer;
  private MonotonicTime paidOffAt;

  PollPace(ShardContext shard) {
    this.node = shard.node();
    this.manifests = shard.manifests();
    this.committer = shard.committer();
    this.paidOffAt = node.loop().now();
  }

  /** Hears that a claim which rode in no other commit has found messages. */
  void paidOff() {
    paidOffAt = node.loop().now();
  }

  /** In a crowd the next commit takes such messages anyway. Among a few, only a poll would. */
  void rodeForOthersMessages() {
    if (committer.turns().crowd() <= FEW) {
      paidOff();
    }
  }

  MonotonicTime next(Duration leastInterval) {
    MonotonicTime last = manifests.confirmedAt();
    MonotonicTime soonest = last.plus(Collections.max(List.of(leastInterval, FASTEST)));
    MonotonicTime usual =
        last.plus(last.since(paidOffAt).dividedBy(4))
            .max(soonest)
            .min(last.plus(node.options().idlePoll()));
    Instant now = node.ports().now();
    Duration spread = min(FASTEST.multipliedBy(committer.turns().crowd()), SLOWEST_WHEN_DUE);
    return manifests
        .state()
        .nextDue(now)
        .map(due -> Duration.between(now, due))
        .filter(wait -> wait.compareTo(node.options().idlePoll()) < 0)
        .map(
            wait ->
                node.loop()
                    .now()
                    .plus(wait)
                    .plus(node.ports().jittered(spread))
                    .max(soonest)
                    .min(usual))
        .orElse(usual);
  }
}
