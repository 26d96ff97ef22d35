package io.okuri.engine.salvage;

import static java.util.concurrent.CompletableFuture.completedFuture;
import static java.util.concurrent.CompletableFuture.failedFuture;

import io.okuri.DamagedObjectException;
import io.okuri.OkuriException;
import io.okuri.StoreException;
import io.okuri.engine.context.NodeContext;
import io.okuri.engine.format.SegmentCodec;
import io.okuri.engine.manifest.ManifestState;
import io.okuri.engine.manifest.QuarantineEntry;
import io.okuri.engine.port.Futures;
import io.okuri.engine.port.RetryingStore;
import io.okuri.engine.queue.OpenQueue;
import io.okuri.engine.read.RecordReadResult;
import io.okuri.engine.shard.Shard;
import io.okuri.engine.transition.RepairTransitions;
import io.okuri.engine.value.Bytes;
import io.okuri.engine.value.ObjectId;
import io.okuri.spi.StoredObject;
import java.time.Instant;
import java.util.ArrayDeque;
import java.util.ArrayList;
import java.util.Comparator;
import java.util.Deque;
import java.util.List;
import java.util.Optional;
import java.util.PriorityQueue;
import java.util.concurrent.CompletableFuture;
import java.util.function.Consumer;
import java.util.stream.Stream;

/**
 * Sends the messages of a lost manifest's segments to their queue again, in order of send time. A
 * segment is deleted once its copy is committed, so a run that is broken off leaves the rest.
 */
final class SegmentRecovery {
  private static final int SEGMENTS_A_STEP = 32;

  /** Few, since their sizes are not known before they are read. */
  private static final int PARALLEL_FIRST_READS = 4;

  /** An old segment, and when its first and last messages were sent. */
  private record Source(ObjectId object, long bytes, int count, Instant first, Instant last) {}

  private final OpenQueue queue;
  private final Shard shard;
  private final NodeContext node;
  private final RetryingStore bucket;
  private final Deque<ObjectId> unread = new ArrayDeque<>();
  private final PriorityQueue<Source> sources =
      new PriorityQueue<>(Comparator.comparing(Source::first).thenComparing(Source::last));
  private Optional<RuntimeException> refusal = Optional.empty();
  private long recovered;
  private long damagedSegments;

  SegmentRecovery(OpenQueue queue, Shard shard) {
    this.queue = queue;
    this.shard = shard;
    this.node = queue.node();
    this.bucket = new RetryingStore(node.ports());
  }

  /**
   * Reads a segment that no manifest vouches for. It is absent if another salvage has finished with
   * it, or if the store refuses to read it.
   */
  static CompletableFuture<Optional<SegmentCodec.Remains>> read(
      RetryingStore bucket, String key, Consumer<RuntimeException> onRefusal) {
    return Futures.recover(
        read(bucket, key),
        failure -> {
          if (!(failure instanceof StoreException) || Futures.isRetryable(failure)) {
            return failedFuture(failure);
          }
          onRefusal.accept(failure);
          return completedFuture(Optional.empty());
        });
  }

  private CompletableFuture<Optional<SegmentCodec.Remains>> read(ObjectId object) {
    return read(bucket, shard.keys().of(object), refused -> refusal = Optional.of(refused));
  }

  private static CompletableFuture<Optional<SegmentCodec.Remains>> read(
      RetryingStore bucket, String key) {
    return bucket
        .read(key, Optional.empty())
        .thenApply(
            result -> {
              try {
                return result instanceof StoredObject stored
                    ? Optional.of(SegmentCodec.salvage(key, Bytes.wrap(stored.body())))
                    : Optional.empty();
              } catch (DamagedObjectException noIndex) {
                return Optional.of(new SegmentCodec.Remains(List.of(), 0, 0));
              }
            });
  }

  long recovered() {
    return recovered;
  }

  long damagedSegments() {
    return damagedSegments;
  }

  CompletableFuture<Void> run() {
    return bucket
        .list(shard.keys().objects(), this::noteSegments)
        .thenCompose(listed -> Futures.repeat(node.loop(), this::dateSome))
        .thenCompose(dated -> Futures.repeat(node.loop(), this::copySome))
        .thenCompose( // The mark stays for a segment that is forbidden or archived, which is never
            // given up.
            copied ->
                refusal.isPresent()
                    ? failedFuture(refusal.get())
                    : shard.submit(RepairTransitions.finishSalvage(queue.incarnation())))
        .thenAccept(finished -> {});
  }

  private CompletableFuture<Void> noteSegments(List<String> listed) {
    ManifestState state = shard.state();
    long lastEpoch = state.salvagingThrough().orElse(-1L);
    listed.stream()
        .flatMap(key -> shard.keys().parse(key).stream())
        .filter(object -> object.kind() == ObjectId.Kind.SEGMENT && object.epoch() <= lastEpoch)
        .filter(object -> !state.isQuarantined(object))
        .forEach(unread::add);
    return Futures.done();
  }

  private CompletableFuture<Boolean> dateSome() {
    requireOpen();
    List<ObjectId> some =
        Stream.generate(unread::remove)
            .limit(Math.min(PARALLEL_FIRST_READS, unread.size()))
            .toList();
    return Futures.each(
            some,
            object -> read(object).thenAccept(remains -> remains.ifPresent(r -> date(object, r))))
        .thenApply(dated -> !unread.isEmpty());
  }

  private void date(ObjectId object, SegmentCodec.Remains remains) {
    List<Instant> times =
        messagesOf(object, remains).stream()
            .map(found -> found.record().sentAt())
            .sorted()
            .toList();
    sources.add(
        times.isEmpty()
            ? new Source(object, remains.length(), 0, Instant.MAX, Instant.MAX)
            : new Source(
                object, remains.length(), times.size(), times.get(0), times.get(times.size() - 1)));
  }

  private CompletableFuture<Boolean> copySome() {
    requireOpen();
    List<ObjectId> step = new ArrayList<>();
    long bytes = 0;
    long count = 0;
    while (!sources.isEmpty()
        && step.size() < SEGMENTS_A_STEP
        && bytes < node.limits().batchBytes()
        && count < node.limits().recentKeys()) {
      Source source = sources.remove();
      step.add(source.object());
      bytes += source.bytes();
      count += source.count();
    }
    // A purge takes the mark away, and means these messages too.
    if (step.isEmpty() || shard.state().salvagingThrough().isEmpty()) {
      return completedFuture(false);
    }
    return Futures.each(step, this::read).thenCompose(read -> copy(step, read));
  }

  private CompletableFuture<Boolean> copy(
      List<ObjectId> step, List<Optional<SegmentCodec.Remains>> read) {
    List<RecordReadResult.Found> messages = new ArrayList<>();
    List<ObjectId> sound = new ArrayList<>();
    List<QuarantineEntry> damaged = new ArrayList<>();
    for (int i = 0; i < step.size(); i++) {
      ObjectId object = step.get(i);
      read.get(i)
          .ifPresent(
              remains -> {
                messages.addAll(messagesOf(object, remains));
                if (remains.damaged() > 0 || remains.intact().isEmpty()) {
                  damaged.add(new QuarantineEntry(object, remains.damaged()));
                } else {
                  sound.add(object);
                }
              });
    }
    damagedSegments += damaged.size();
    return send(messages)
        .thenCompose(
            sent ->
                Futures.each(
                    damaged,
                    entry ->
                        shard.submit(RepairTransitions.keepUnsalvaged(queue.incarnation(), entry))))
        .thenCompose(kept -> Futures.recover(shard.delete(sound), leftForASweep -> Futures.done()))
        .thenApply(deleted -> true);
  }

  /** Each has a dedup key, and a commit takes only so many of those. */
  private CompletableFuture<Void> send(List<RecordReadResult.Found> messages) {
    CompletableFuture<Void> sent = Futures.done();
    int most = node.limits().recentKeys();
    for (int first = 0; first < messages.size(); first += most) {
      List<RecordReadResult.Found> some =
          messages.subList(first, Math.min(first + most, messages.size()));
      sent = sent.thenCompose(last -> queue.restore(some)).thenAccept(count -> recovered += count);
    }
    return sent;
  }

  private List<RecordReadResult.Found> messagesOf(ObjectId object, SegmentCodec.Remains remains) {
    String key = shard.keys().of(object);
    return remains.intact().stream()
        .map(encoded -> new RecordReadResult.Found(0, encoded, key))
        .toList();
  }

  private void requireOpen() {
    if (node.pending().isClosing()) {
      throw new OkuriException("the node was closed");
    }
  }
}
