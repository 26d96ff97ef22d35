package io.okuri.engine.send;

import io.okuri.OkuriException;
import io.okuri.OverloadedException;
import io.okuri.QueueNotFoundException;
import io.okuri.SendResult;
import io.okuri.UnknownOutcomeException;
import io.okuri.engine.commit.Forwarder;
import io.okuri.engine.commit.GroupCommitter;
import io.okuri.engine.context.BackgroundWork;
import io.okuri.engine.context.NodeContext;
import io.okuri.engine.format.SegmentCodec;
import io.okuri.engine.model.EncodedRecord;
import io.okuri.engine.model.Lane;
import io.okuri.engine.model.ManifestSections;
import io.okuri.engine.model.ObjectId;
import io.okuri.engine.model.Ordering;
import io.okuri.engine.model.QueueDefinition;
import io.okuri.engine.model.SizeLimits;
import io.okuri.engine.port.CoalescingTimer;
import io.okuri.engine.port.Futures;
import io.okuri.engine.port.MonotonicTime;
import io.okuri.engine.storage.ManifestStore;
import io.okuri.engine.storage.ShardObjects;
import io.okuri.engine.transition.Append;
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
  private static final int UPLOADS_A_COMMIT = 4;
  private static final Duration MAX_ADAPTIVE_LINGER = Duration.ofSeconds(1);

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
  private final Ordering ordering;
  private final Runnable onUpload;
  private final boolean ownDelay;
  private final CoalescingTimer alarm;

  /** Oldest first. Only the last may be open. */
  private final Deque<SendBatch> batches = new ArrayDeque<>();

  /** The batches in the committer's latest attempt. */
  private List<SendBatch> offered = List.of();

  private boolean proposed;
  private boolean flushing;

  /** Whether the coming commit takes only uploads, since the manifest has enough riding inside. */
  private boolean uploadsOnly;

  /** Whether the last commit had too much to ride inside the manifest, as the next is likely to. */
  private boolean tooMuchToInline;

  /** How long the last commit was waited for. */
  private Duration lastCommitWait = Duration.ZERO;

  private int uploads;
  private long batchesMade;

  /** See {@link Append.Batch} for {@code ownDelay}. */
  public ShardProducer(
      NodeContext node,
      ManifestStore manifests,
      ShardObjects objects,
      GroupCommitter committer,
      Forwarder forwarder,
      BackgroundWork background,
      QueueDefinition definition,
      boolean ownDelay,
      Runnable onUpload) {
    this.onUpload = onUpload;
    this.ordering = definition.ordering();
    this.node = node;
    this.manifests = manifests;
    this.objects = objects;
    this.committer = committer;
    this.forwarder = forwarder;
    this.background = background;
    this.ownDelay = ownDelay;
    this.limits = node.limits();
    this.incarnation = definition.incarnation();
    this.alarm = new CoalescingTimer(node.loop(), this::advance);
  }

  public CompletableFuture<SendResult> send(OutgoingMessage outgoing) {
    SendBatch batch = batches.peekLast();
    if (batch != null && batch.isOpen() && !fitsInBatch(batch, outgoing.encoded())) {
      batch.close();
    }
    if (batch == null || !batch.isOpen()) {
      batch =
          new SendBatch(
              batchesMade++,
              node.loop().now().plus(linger()),
              ordering,
              ownDelay,
              mayInline(),
              gatherFrom());
      batches.add(batch);
      flushing = false;
      alarm.runSoon();
    }
    if (node.options().linger().compareTo(BUSY_LINGER) <= 0) {
      committer.expectMoreLike(1);
    }
    committer.noteNeed();
    boolean fittedInline = fitsInline(batch);
    CompletableFuture<SendResult> result = batch.add(outgoing);
    if (fittedInline != fitsInline(batch) || isFull(batch)) {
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
    long riding = manifests.state().lanes().stream().mapToInt(Lane::inlineBytes).sum();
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
    if (first == null || !(first.isReady() || (first.isOpen() && fitsInline(first)))) {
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
      if (batch.isOpen() && !fitsInline(batch)) {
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
          lastCommitWait = node.loop().now().since(due);
          tooMuchToInline =
              offered.stream().mapToLong(SendBatch::bytes).sum() > limits.inlineBatchBytes();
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
      if (batch.isOpen() && fitsInline(batch) && !uploadsOnly) {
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
    return flushing || isFull(batch) || node.loop().hasPassed(batch.lingerEnd());
  }

  /**
   * Whether the next batch may ride inside the manifest. It may not if this node is sending more
   * than that between its commits: the batch would not fit, and would miss a commit.
   */
  private boolean mayInline() {
    return !tooMuchToInline || batches.isEmpty();
  }

  /** When commits are slow, lingers longer, so that each has only a few uploads to pay for. */
  private Duration linger() {
    Duration asked = node.options().linger();
    Duration longest =
        Collections.max(
            List.of(MAX_ADAPTIVE_LINGER, committer.round().dividedBy(UPLOADS_A_COMMIT)));
    Duration adaptive =
        Collections.min(List.of(lastCommitWait.dividedBy(UPLOADS_A_COMMIT), longest));
    return mayInline() || adaptive.compareTo(asked) < 0 ? asked : adaptive;
  }

  private boolean fitsInline(SendBatch batch) {
    return batch.mayInline() && batch.bytes() <= limits.inlineBatchBytes();
  }

  private boolean isFull(SendBatch batch) {
    return batch.count() >= limits.batchMessages()
        || batch.keyCount() >= limits.batchKeys()
        || batch.bytes() >= node.uploads().batchBytes();
  }

  private boolean fitsInBatch(SendBatch batch, EncodedRecord encoded) {
    return !isFull(batch)
        && batch.bytes() + encoded.record().length() <= node.uploads().batchBytes();
  }

  /**
   * FIFO groups seldom have lanes, so they stay in the order of their calls if that costs little.
   */
  private int gatherFrom() {
    if (manifests.state().settings().format() < ManifestSections.FIRST_FORMAT) {
      return Integer.MAX_VALUE;
    }
    return ordering == Ordering.BY_GROUP ? limits.backlog() : 0;
  }
}
