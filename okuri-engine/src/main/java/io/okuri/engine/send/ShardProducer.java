package io.okuri.engine.send;

import io.okuri.OkuriException;
import io.okuri.OverloadedException;
import io.okuri.QueueNotFoundException;
import io.okuri.SendResult;
import io.okuri.UnknownOutcomeException;
import io.okuri.engine.commit.Forwarder;
import io.okuri.engine.commit.GroupCommitter;
import io.okuri.engine.commit.ShardContext;
import io.okuri.engine.context.BackgroundWork;
import io.okuri.engine.context.NodeContext;
import io.okuri.engine.format.SegmentCodec;
import io.okuri.engine.lane.Lane;
import io.okuri.engine.lane.SizeLimits;
import io.okuri.engine.manifest.QueueDefinition;
import io.okuri.engine.port.CoalescingTimer;
import io.okuri.engine.port.Futures;
import io.okuri.engine.port.MonotonicTime;
import io.okuri.engine.storage.ManifestStore;
import io.okuri.engine.storage.ShardObjects;
import io.okuri.engine.transition.Append;
import io.okuri.engine.value.ObjectId;
import io.okuri.engine.wire.AppendOperation;
import io.okuri.engine.wire.Operation;
import java.time.Duration;
import java.util.ArrayDeque;
import java.util.ArrayList;
import java.util.Collections;
import java.util.Deque;
import java.util.HashSet;
import java.util.List;
import java.util.Set;
import java.util.concurrent.CompletableFuture;

/**
 * Takes a node's sends to one shard from the call to the commit.
 *
 * <p>Sends gather in a batch until it is full or has lingered. A small batch then rides inside the
 * manifest, and a large one is uploaded first, several at a time. Batches are committed in the
 * order of their calls, whichever upload finishes first.
 */
public final class ShardProducer implements GroupCommitter.Observer {
  private static final int PARALLEL_UPLOADS = 8;

  /** A producer that lingers for longer than this is not worth others' waiting for. */
  private static final Duration BUSY_LINGER = Duration.ofMillis(250);

  private final NodeContext node;
  private final ManifestStore manifests;
  private final ShardObjects objects;
  private final GroupCommitter committer;
  private final Forwarder forwarder;
  private final BackgroundWork background;
  private final SizeLimits limits;
  private final long incarnation;
  private final BatchingPolicy batching;
  private final Runnable onUpload;
  private final CoalescingTimer alarm;

  /** Oldest first. Only the last may be open. */
  private final Deque<SendBatch> batches = new ArrayDeque<>();

  /** The batches in the committer's latest attempt. */
  private List<SendBatch> offered = List.of();

  private boolean proposed;
  private boolean flushing;

  /** Whether the coming commit takes only uploads, since the manifest has enough riding inside. */
  private boolean uploadsOnly;

  private int uploads;

  /** See {@link Append.Batch} for {@code ownDelay}. */
  public ShardProducer(
      ShardContext shard, QueueDefinition definition, boolean ownDelay, Runnable onUpload) {
    this.node = shard.node();
    this.manifests = shard.manifests();
    this.objects = shard.objects();
    this.committer = shard.committer();
    this.forwarder = shard.forwarder();
    this.background = shard.background();
    this.onUpload = onUpload;
    this.batching = new BatchingPolicy(shard, definition.ordering(), ownDelay);

    this.limits = node.limits();
    this.incarnation = definition.incarnation();
    this.alarm = new CoalescingTimer(node.loop(), this::advance);
  }

  public CompletableFuture<SendResult> send(OutgoingMessage outgoing) {
    SendBatch batch = batches.peekLast();
    if (batch != null && batch.isOpen() && !batching.fitsInBatch(batch, outgoing.encoded())) {
      batch.close();
    }
    if (batch == null || !batch.isOpen()) {
      batch = batching.newBatch(batches.isEmpty());
      batches.add(batch);
      flushing = false;
      alarm.runSoon();
    }
    if (node.options().linger().compareTo(BUSY_LINGER) <= 0) {
      committer.turns().demand().count(1);
    }
    committer.turns().demand().noteNeed();
    boolean fittedInline = batching.fitsInline(batch);
    CompletableFuture<SendResult> result = batch.add(outgoing);
    if (fittedInline != batching.fitsInline(batch) || batching.isFull(batch)) {
      alarm.runSoon();
    }
    return result;
  }

  /** How many races this node has lost for the shard. */
  public long racesLost() {
    return committer.losses();
  }

  /** Ends the linger of the sends that are waiting. */
  public void flush() {
    if (!batches.isEmpty()) {
      flushing = true;
      alarm.runSoon();
    }
  }

  /**
   * In a long line, every node's batch would ride in the manifest for a round, until it is acked.
   * They would not fit, and each node that was refused would lose its turn.
   */
  @Override
  public void turnIsNear() {
    long riding = Lane.inlineBytesOf(manifests.state().lanes());
    SendBatch last = batches.peekLast();
    if (last != null && last.isOpen() && riding + last.bytes() > limits.inlineBatchBytes()) {
      uploadsOnly = true;
      last.close();
      startUploads();
    }
  }

  private void advance() {
    startUploads();
    SendBatch first = batches.peekFirst();
    if (first == null || !(first.isReady() || (first.isOpen() && batching.fitsInline(first)))) {
      return;
    }
    boolean due = first.isReady() || isDue(first);
    if (!proposed) {
      // Proposed at once, a small batch can share a commit that something else causes.
      propose(due ? Duration.ZERO : first.lingerEnd().since(node.loop().now()), deadlineOf(first));
    } else if (due) {
      forwarder.hurry();
    }
  }

  private void startUploads() {
    for (SendBatch batch : batches) {
      if (uploads == PARALLEL_UPLOADS) {
        return;
      }
      if (batch.isOpen() && !batching.fitsInline(batch)) {
        if (isDue(batch)) {
          batch.close();
        } else {
          alarm.runBy(batch.lingerEnd());
        }
      }
      if (batch.needsUpload()) {
        upload(batch);
      }
    }
  }

  private void upload(SendBatch batch) {
    SegmentCodec.Encoded segment = batch.close();
    batch.startUpload();
    uploads++;
    onUpload.run();
    CompletableFuture<ObjectId> upload =
        objects.upload(ObjectId.Kind.SEGMENT, segment.bytes(), deadlineOf(batch));
    Futures.when(
        upload,
        object -> {
          batch.place(segment.storedAs(object));
          batches.forEach(waiting -> waiting.noteUploadOf(batch, node.loop().now()));
        },
        e -> fail(List.of(batch), e));
    Futures.whenDone(
        upload,
        () -> {
          uploads--;
          alarm.runSoon();
        });
  }

  private void propose(Duration linger, MonotonicTime deadline) {
    proposed = true;
    committer.observe(this);
    MonotonicTime due = node.loop().now().plus(linger);
    Futures.when(
        forwarder.submit(this::append, linger, deadline),
        result -> {
          int accepted = result.accepted().size();
          batches.removeAll(offered.subList(0, accepted));
          batching.committed(offered, node.loop().now().since(due));
          for (int i = 0; i < accepted; i++) {
            succeed(offered.get(i), result.accepted().get(i));
          }
          if (result.nextNeedsUpload()) {
            uploadAgain(offered.get(accepted));
          }
          endProposal();
        },
        failure -> {
          fail(offered.isEmpty() ? readyBatches() : offered, failure);
          endProposal();
        });
  }

  private void endProposal() {
    proposed = false;
    uploadsOnly = false;
    committer.unobserve(this);
    offered = List.of();
    advance();
  }

  private Operation<Append.Result> append() {
    offered = readyBatches();
    // With nothing to offer, the empty append still needs a read, which is a small price.
    return new AppendOperation(
        new Append(incarnation, offered.stream().map(SendBatch::toAppend).toList()));
  }

  /** The batches that can be committed now. A small one that is still open is closed to join. */
  private List<SendBatch> readyBatches() {
    List<SendBatch> ready = new ArrayList<>();
    for (SendBatch batch : batches) {
      if (batch.isOpen() && batching.fitsInline(batch) && !uploadsOnly) {
        batch.place(batch.close().inline());
      }
      if (!batch.isReady()) {
        break;
      }
      ready.add(batch);
    }
    return ready;
  }

  private void succeed(SendBatch batch, Append.Placement placement) {
    if (placement.repeats().size() == batch.count()) {
      discardUploads(List.of(batch));
    }
    batch.succeed(placement);
  }

  private void uploadAgain(SendBatch batch) {
    if (node.loop().hasPassed(deadlineOf(batch))) {
      fail(
          List.of(batch),
          new OverloadedException(
              "the send timed out: the manifest was full, or its upload expired before the commit"));
    } else {
      batch.place(null);
    }
  }

  private void fail(List<SendBatch> failed, RuntimeException reason) {
    if (failed.isEmpty() || !batches.contains(failed.get(0))) {
      return;
    }
    if (reason instanceof QueueNotFoundException) {
      discardUploads(failed);
    }
    batches.removeAll(failed);
    List<SendBatch> orphans = removeFollowers(failed);
    failed.forEach(batch -> batch.fail(reason));
    RuntimeException notSent =
        new OkuriException("not sent, since an earlier send of its batch's groups failed", reason);
    orphans.forEach(
        batch -> batch.fail(reason instanceof UnknownOutcomeException ? notSent : reason));
  }

  /** Takes out the later batches that would leave a gap in a FIFO group if they went in. */
  private List<SendBatch> removeFollowers(List<SendBatch> failed) {
    Set<Long> broken = new HashSet<>();
    failed.forEach(batch -> broken.addAll(batch.groups()));
    List<SendBatch> followers = new ArrayList<>();
    for (SendBatch batch : batches) {
      if (batch.number() > failed.get(0).number()
          && !Collections.disjoint(broken, batch.groups())) {
        followers.add(batch);
        broken.addAll(batch.groups());
      }
    }
    batches.removeAll(followers);
    return followers;
  }

  /** Deletes them now: no manifest will name them, and garbage collection only follows a commit. */
  private void discardUploads(List<SendBatch> unwanted) {
    background.run(objects.delete(unwanted.stream().flatMap(b -> b.upload().stream()).toList()));
  }

  private MonotonicTime deadlineOf(SendBatch batch) {
    return batch.progressAt().plus(node.options().timeout());
  }

  private boolean isDue(SendBatch batch) {
    return flushing || batching.isFull(batch) || node.loop().hasPassed(batch.lingerEnd());
  }
}
