package io.okuri.engine.send;

import static java.util.Objects.requireNonNull;

import io.okuri.SendResult;
import io.okuri.engine.format.SegmentCodec;
import io.okuri.engine.lane.EncodedRecord;
import io.okuri.engine.lane.Extent;
import io.okuri.engine.lane.LaneKey;
import io.okuri.engine.lane.Ordering;
import io.okuri.engine.manifest.DedupEntry;
import io.okuri.engine.port.MonotonicTime;
import io.okuri.engine.transition.Append;
import io.okuri.engine.value.ObjectId;
import io.okuri.engine.value.Positions;
import java.util.ArrayList;
import java.util.Comparator;
import java.util.HashMap;
import java.util.HashSet;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.Set;
import java.util.UUID;
import java.util.concurrent.CompletableFuture;
import org.jspecify.annotations.Nullable;

/** Sends that become one segment, and the callers that wait for them. */
final class SendBatch {
  /**
   * By delay lane and due time. Messages that are due have the same time, so they end up by key.
   */
  private static final Comparator<Send> ENTRY_ORDER =
      Comparator.<Send>comparingInt(send -> send.lane.priority())
          .thenComparing(send -> send.lane.isOfOneGroup())
          .thenComparingLong(send -> send.encoded().metadata().hidden().until())
          .thenComparingLong(send -> send.lane.group());

  private final long number;
  private final MonotonicTime lingerEnd;
  private final Ordering ordering;
  private final boolean ownDelay;
  private final boolean mayInline;
  private final List<Send> sends = new ArrayList<>();
  private final List<Append.Keyed> keys = new ArrayList<>();
  private final Set<Long> groups = new HashSet<>();
  private final Map<LaneKey, Positions> parts = new LinkedHashMap<>();
  private final int gatherFrom;
  private List<Send> entries = List.of();
  private boolean oneLane = true;
  private int bytes;
  private int keyCount;
  private SegmentCodec.@Nullable Encoded encoded;
  private Extent.@Nullable Content content;
  private boolean uploading;
  private boolean uploadedOnce;
  private MonotonicTime progressAt;

  private static final class Send {
    final UUID id;
    final Optional<Append.Key> key;
    final LaneKey lane;
    final CompletableFuture<SendResult> result = new CompletableFuture<>();

    /** Let go of once the segment has a copy. */
    @Nullable EncodedRecord encoded;

    int entry;
    long position;

    Send(OutgoingMessage outgoing) {
      id = outgoing.id();
      key = outgoing.key();
      lane = outgoing.lane();
      encoded = outgoing.encoded();
    }

    EncodedRecord encoded() {
      return requireNonNull(encoded);
    }
  }

  /**
   * See {@link Append.Batch} for {@code ownDelay}. From {@code gatherFrom} messages on, each lane's
   * are put side by side, which makes its share short to describe and cheap to read.
   */
  SendBatch(
      long number,
      MonotonicTime lingerEnd,
      Ordering ordering,
      boolean ownDelay,
      boolean mayInline,
      int gatherFrom) {
    this.gatherFrom = gatherFrom;
    this.ordering = ordering;
    this.mayInline = mayInline;
    this.number = number;
    this.lingerEnd = lingerEnd;
    this.progressAt = lingerEnd;
    this.ownDelay = ownDelay;
  }

  CompletableFuture<SendResult> add(OutgoingMessage outgoing) {
    Send send = new Send(outgoing);
    sends.add(send);
    oneLane &= send.lane.equals(sends.get(0).lane);
    bytes += outgoing.encoded().record().length();
    keyCount += outgoing.key().isPresent() ? 1 : 0;
    if (ordering == Ordering.BY_GROUP) {
      groups.add(outgoing.encoded().metadata().group());
    }
    return send.result;
  }

  /** Its place in the order of calls. */
  long number() {
    return number;
  }

  MonotonicTime lingerEnd() {
    return lingerEnd;
  }

  /** When its timeout began: the end of its linger, or the last upload that it had to wait for. */
  MonotonicTime progressAt() {
    return progressAt;
  }

  /**
   * Restarts its timeout when an earlier batch's upload finishes, or its own first one. Its later
   * uploads do not count, or it might never time out.
   */
  void noteUploadOf(SendBatch uploaded, MonotonicTime now) {
    if (uploaded.number < number || (uploaded.number == number && !uploadedOnce)) {
      progressAt = progressAt.max(now);
    }
    uploadedOnce |= uploaded.number == number;
  }

  int count() {
    return sends.size();
  }

  int keyCount() {
    return keyCount;
  }

  int bytes() {
    return bytes;
  }

  /** The groups whose order it is part of. */
  Set<Long> groups() {
    return groups;
  }

  boolean mayInline() {
    return mayInline;
  }

  boolean isOpen() {
    return encoded == null;
  }

  /** Takes no more sends, and gives the segment. */
  SegmentCodec.Encoded close() {
    if (encoded == null) {
      entries = new ArrayList<>(sends);
      if (ownDelay || (!oneLane && count() >= gatherFrom)) {
        entries.sort(ENTRY_ORDER);
      }
      findParts();
      encoded = SegmentCodec.encode(entries.stream().map(Send::encoded).toList());
      for (int entry = 0; entry < entries.size(); entry++) {
        entries.get(entry).entry = entry;
        entries.get(entry).encoded = null;
      }
      sends.forEach(s -> s.key.ifPresent(key -> keys.add(new Append.Keyed(s.entry, s.id, key))));
    }
    return encoded;
  }

  private void findParts() {
    if (oneLane) {
      parts.put(entries.get(0).lane, Positions.range(0, count()));
      return;
    }
    Map<LaneKey, Positions.Builder> byLane = new LinkedHashMap<>();
    for (int entry = 0; entry < entries.size(); entry++) {
      byLane.computeIfAbsent(entries.get(entry).lane, lane -> new Positions.Builder()).add(entry);
    }
    byLane.forEach((lane, some) -> parts.put(lane, some.build()));
  }

  boolean needsUpload() {
    return !isOpen() && content == null && !uploading;
  }

  void startUpload() {
    uploading = true;
  }

  boolean isReady() {
    return content != null;
  }

  /** Says where the segment is, or with null that it has to be uploaded, perhaps again. */
  void place(Extent.@Nullable Content where) {
    content = where;
    uploading = false;
  }

  Optional<ObjectId> upload() {
    return content instanceof Extent.Segment segment
        ? Optional.of(segment.object())
        : Optional.empty();
  }

  Append.Batch toAppend() {
    return new Append.Batch(
        count(), close().summary(), requireNonNull(content), ownDelay, keys, parts);
  }

  void succeed(Append.Placement placement) {
    long nextInLog = placement.first();
    Map<Long, Long> nextOfGroup = new HashMap<>(placement.firstOfGroup());
    for (Send send : ordering == Ordering.BY_GROUP ? entries : List.<Send>of()) {
      if (!placement.repeats().containsKey(send.entry)) {
        Long after = nextOfGroup.computeIfPresent(send.lane.group(), (group, next) -> next + 1);
        send.position = after == null ? nextInLog++ : after - 1;
      }
    }
    for (Send send : sends) {
      DedupEntry earlier = placement.repeats().get(send.entry);
      long position = earlier == null ? send.position : earlier.position();
      send.result.complete(
          new SendResult(
              earlier == null ? send.id : earlier.id(),
              earlier != null,
              ordering.sequenceAt(position)));
    }
  }

  void fail(RuntimeException reason) {
    sends.forEach(send -> send.result.completeExceptionally(reason));
  }
}
