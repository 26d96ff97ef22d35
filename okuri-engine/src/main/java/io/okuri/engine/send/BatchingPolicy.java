package io.okuri.engine.send;

import static io.okuri.engine.value.Comparables.max;
import static io.okuri.engine.value.Comparables.min;

import io.okuri.engine.commit.ShardContext;
import io.okuri.engine.context.NodeContext;
import io.okuri.engine.lane.EncodedRecord;
import io.okuri.engine.lane.Ordering;
import io.okuri.engine.lane.SizeLimits;
import io.okuri.engine.value.Formats;
import java.time.Duration;
import java.util.List;

/** Decides how long a shard's sends gather, how large a batch grows, and whether it is uploaded. */
final class BatchingPolicy {
  private static final int UPLOADS_A_COMMIT = 4;
  private static final Duration MAX_ADAPTIVE_LINGER = Duration.ofSeconds(1);

  private final ShardContext shard;
  private final NodeContext node;
  private final SizeLimits limits;
  private final Ordering ordering;
  private final boolean ownDelay;
  private long batchesMade;

  /** Whether the last commit had too much to ride inside the manifest, as the next is likely to. */
  private boolean tooMuchToInline;

  /** How long the last commit was waited for. */
  private Duration lastCommitWait = Duration.ZERO;

  BatchingPolicy(ShardContext shard, Ordering ordering, boolean ownDelay) {
    this.shard = shard;
    this.node = shard.node();
    this.limits = node.limits();
    this.ordering = ordering;
    this.ownDelay = ownDelay;
  }

  /**
   * A batch may ride inside the manifest, unless this node is sending more than that between its
   * commits: the batch would not fit, and would miss a commit.
   */
  SendBatch newBatch(boolean noneWaiting) {
    boolean mayInline = !tooMuchToInline || noneWaiting;
    Duration linger = mayInline ? node.options().linger() : adaptiveLinger();
    return new SendBatch(
        batchesMade++, node.loop().now().plus(linger), ordering, ownDelay, mayInline, gatherFrom());
  }

  void committed(List<SendBatch> offered, Duration waited) {
    lastCommitWait = waited;
    tooMuchToInline =
        offered.stream().mapToLong(SendBatch::bytes).sum() > limits.inlineBatchBytes();
  }

  boolean fitsInline(SendBatch batch) {
    return batch.mayInline() && batch.bytes() <= limits.inlineBatchBytes();
  }

  boolean isFull(SendBatch batch) {
    return batch.count() >= limits.batchMessages()
        || batch.keyCount() >= limits.batchKeys()
        || batch.bytes() >= node.uploads().batchBytes();
  }

  boolean fitsInBatch(SendBatch batch, EncodedRecord encoded) {
    return !isFull(batch)
        && batch.bytes() + encoded.record().length() <= node.uploads().batchBytes();
  }

  /** When commits are slow, it lingers longer, so that each has only a few uploads to pay for. */
  private Duration adaptiveLinger() {
    Duration longest =
        max(MAX_ADAPTIVE_LINGER, shard.committer().turns().round().dividedBy(UPLOADS_A_COMMIT));
    return max(node.options().linger(), min(lastCommitWait.dividedBy(UPLOADS_A_COMMIT), longest));
  }

  /**
   * FIFO groups seldom have lanes, so they stay in the order of their calls if that costs little.
   */
  private int gatherFrom() {
    if (!Formats.hasV2(shard.manifests().state().settings())) {
      return Integer.MAX_VALUE;
    }
    return ordering == Ordering.BY_GROUP ? limits.backlog() : 0;
  }
}
