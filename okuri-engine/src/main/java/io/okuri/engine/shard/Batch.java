package io.okuri.engine.shard;

import static java.util.Objects.requireNonNull;

import io.okuri.SendResult;
import io.okuri.engine.format.SegmentCodec;
import io.okuri.engine.model.Extent;
import io.okuri.engine.model.ObjectId;
import io.okuri.engine.model.Parcel;
import io.okuri.engine.port.Moment;
import io.okuri.engine.transition.Append;
import java.util.ArrayList;
import java.util.List;
import java.util.Optional;
import java.util.UUID;
import java.util.concurrent.CompletableFuture;
import org.jspecify.annotations.Nullable;

/** Sends that become one segment, and the callers that wait for them. */
final class Batch {
  private final Moment lingerEnd;
  private final List<Parcel> parcels = new ArrayList<>();
  private final List<Sender> senders = new ArrayList<>();
  private int bytes;

  private SegmentCodec.@Nullable Encoded encoded;
  private Extent.@Nullable Content content;
  private boolean uploading;

  private record Sender(UUID id, CompletableFuture<SendResult> result) {}

  Batch(Moment lingerEnd) {
    this.lingerEnd = lingerEnd;
  }

  CompletableFuture<SendResult> add(UUID id, Parcel parcel) {
    Sender sender = new Sender(id, new CompletableFuture<>());
    senders.add(sender);
    parcels.add(parcel);
    bytes += parcel.record().length();
    return sender.result();
  }

  Moment lingerEnd() {
    return lingerEnd;
  }

  int count() {
    return senders.size();
  }

  int bytes() {
    return bytes;
  }

  boolean isOpen() {
    return encoded == null;
  }

  /** Takes no more sends, and gives the segment. */
  SegmentCodec.Encoded close() {
    if (encoded == null) {
      encoded = SegmentCodec.encode(parcels);
      parcels.clear();
    }
    return encoded;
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
    return new Append.Batch(count(), close().summary(), requireNonNull(content));
  }

  void succeed() {
    senders.forEach(sender -> sender.result().complete(new SendResult(sender.id())));
  }

  void fail(RuntimeException reason) {
    senders.forEach(sender -> sender.result().completeExceptionally(reason));
  }
}
