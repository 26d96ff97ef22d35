package io.okuri.engine.shard;

import io.okuri.OverloadedException;
import io.okuri.QueueNotFoundException;
import io.okuri.SendResult;
import io.okuri.engine.format.SegmentCodec;
import io.okuri.engine.model.Limits;
import io.okuri.engine.model.ObjectId;
import io.okuri.engine.model.Parcel;
import io.okuri.engine.port.Alarm;
import io.okuri.engine.port.Futures;
import io.okuri.engine.port.Moment;
import io.okuri.engine.transition.Append;
import io.okuri.engine.transition.Transition;
import java.time.Duration;
import java.util.ArrayDeque;
import java.util.ArrayList;
import java.util.Deque;
import java.util.List;
import java.util.UUID;
import java.util.concurrent.CompletableFuture;

/**
 * Takes a node's sends to one shard from the call to the commit.
 *
 * <p>Sends gather in a batch until it is full or has lingered. A small batch then rides inside the
 * manifest, and a large one is uploaded first, several at a time. Batches are committed in the
 * order of their calls, whichever upload finishes first.
 */
public final class Producer {
  private static final int PARALLEL_UPLOADS = 8;

  /** A producer that lingers for longer than this is not worth others' waiting for. */
  private static final Duration BUSY_LINGER = Duration.ofMillis(250);

  private final Shard shard;
  private final NodeContext node;
  private final Limits limits;
  private final long incarnation;
  private final Alarm alarm;

  /** Oldest first. Only the last may be open. */
  private final Deque<Batch> batches = new ArrayDeque<>();

  /** The batches in the committer's latest attempt. */
  private List<Batch> offered = List.of();

  private boolean proposed;
  private boolean flushing;
  private int uploads;

  public Producer(Shard shard, long incarnation) {
    this.shard = shard;
    this.node = shard.node();
    this.limits = node.limits();
    this.incarnation = incarnation;
    this.alarm = new Alarm(node.loop(), this::advance);
  }

  public CompletableFuture<SendResult> send(UUID id, Parcel parcel) {
    Batch batch = batches.peekLast();
    if (batch != null && batch.isOpen() && !hasRoom(batch, parcel)) {
      batch.close();
    }
    if (batch == null || !batch.isOpen()) {
      batch = new Batch(node.loop().now().plus(node.options().linger()));
      batches.add(batch);
      flushing = false;
      alarm.ringSoon();
    }
    if (node.options().linger().compareTo(BUSY_LINGER) <= 0) {
      shard.committer().expectMoreLike(1);
    }
    boolean wasSmall = isSmall(batch);
    CompletableFuture<SendResult> result = batch.add(id, parcel);
    if (wasSmall != isSmall(batch) || isFull(batch)) {
      alarm.ringSoon();
    }
    return result;
  }

  /** Ends the linger of the sends that are waiting. */
  public void flush() {
    if (!batches.isEmpty()) {
      flushing = true;
      alarm.ringSoon();
    }
  }

  private void advance() {
    startUploads();
    Batch first = batches.peekFirst();
    if (first == null || !(first.isReady() || (first.isOpen() && isSmall(first)))) {
      return;
    }
    boolean due = first.isReady() || isDue(first);
    if (!proposed) {
      // Proposed at once, a small batch can share a commit that something else causes.
      propose(due ? Duration.ZERO : first.lingerEnd().since(node.loop().now()));
    } else if (due) {
      shard.committer().hurry();
    }
  }

  private void startUploads() {
    for (Batch batch : batches) {
      if (uploads == PARALLEL_UPLOADS) {
        return;
      }
      if (batch.isOpen() && !isSmall(batch)) {
        if (isDue(batch)) {
          batch.close();
        } else {
          alarm.ringBy(batch.lingerEnd());
        }
      }
      if (batch.needsUpload()) {
        upload(batch);
      }
    }
  }

  private void upload(Batch batch) {
    SegmentCodec.Encoded segment = batch.close();
    batch.startUpload();
    uploads++;
    CompletableFuture<ObjectId> upload =
        shard.shelf().upload(ObjectId.Kind.SEGMENT, segment.bytes(), deadlineOf(batch));
    Futures.when(
        upload, object -> batch.place(segment.storedAs(object)), e -> fail(List.of(batch), e));
    Futures.whenOver(
        upload,
        () -> {
          uploads--;
          alarm.ringSoon();
        });
  }

  private void propose(Duration linger) {
    proposed = true;
    offered = List.of();
    Futures.when(
        shard.committer().submit(this::append, linger),
        result -> {
          List<Batch> accepted = offered.subList(0, result.accepted());
          batches.removeAll(accepted);
          accepted.forEach(Batch::succeed);
          if (result.nextNeedsUpload()) {
            uploadAgain(offered.get(result.accepted()));
          }
          proposed = false;
          advance();
        },
        failure -> {
          fail(offered.isEmpty() ? readyBatches() : offered, failure);
          proposed = false;
          advance();
        });
  }

  private Transition<Append.Result> append() {
    offered = readyBatches();
    // With nothing to offer, the empty append still needs a read, which is a small price.
    return new Append(incarnation, offered.stream().map(Batch::toAppend).toList());
  }

  /** The batches that can be committed now. A small one that is still open is closed to join. */
  private List<Batch> readyBatches() {
    List<Batch> ready = new ArrayList<>();
    for (Batch batch : batches) {
      if (batch.isOpen() && isSmall(batch)) {
        batch.place(batch.close().inline());
      }
      if (!batch.isReady()) {
        break;
      }
      ready.add(batch);
    }
    return ready;
  }

  private void uploadAgain(Batch batch) {
    if (node.loop().hasPassed(deadlineOf(batch))) {
      fail(List.of(batch), new OverloadedException("the queue's epoch kept overtaking the upload"));
    } else {
      batch.place(null);
    }
  }

  private void fail(List<Batch> failed, RuntimeException reason) {
    if (reason instanceof QueueNotFoundException) {
      // No commit will ever name these, and no sweep follows a commit that was not made.
      shard.inBackground(
          shard.shelf().delete(failed.stream().flatMap(b -> b.upload().stream()).toList()));
    }
    batches.removeAll(failed);
    failed.forEach(batch -> batch.fail(reason));
  }

  private Moment deadlineOf(Batch batch) {
    return batch.lingerEnd().plus(node.options().timeout());
  }

  private boolean isDue(Batch batch) {
    return flushing || isFull(batch) || node.loop().hasPassed(batch.lingerEnd());
  }

  private boolean isSmall(Batch batch) {
    return batch.bytes() <= limits.inlineBatchBytes();
  }

  private boolean isFull(Batch batch) {
    return batch.count() >= limits.batchMessages() || batch.bytes() >= limits.batchBytes();
  }

  private boolean hasRoom(Batch batch, Parcel parcel) {
    return !isFull(batch) && batch.bytes() + parcel.record().length() <= limits.batchBytes();
  }
}
