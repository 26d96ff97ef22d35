package io.okuri.engine.salvage;

import static java.util.concurrent.CompletableFuture.completedFuture;

import io.okuri.Message;
import io.okuri.QueueName;
import io.okuri.engine.format.MessageCodec;
import io.okuri.engine.format.SegmentCodec;
import io.okuri.engine.format.ShardKeys;
import io.okuri.engine.lane.DeliveryMetadata;
import io.okuri.engine.lane.EncodedRecord;
import io.okuri.engine.lane.ExtentExpiry;
import io.okuri.engine.lane.KeyDigest;
import io.okuri.engine.lane.MessageRecord;
import io.okuri.engine.port.EventLoop;
import io.okuri.engine.port.Futures;
import io.okuri.engine.port.RetryingStore;
import io.okuri.engine.storage.ManifestSlotScan;
import io.okuri.engine.value.ObjectId;
import java.util.Iterator;
import java.util.List;
import java.util.Optional;
import java.util.concurrent.CompletableFuture;

/** What the objects of a queue that has no manifest left show of its settings. */
final class SettingsEvidence {
  /** A queue that used format 2 for its messages is likely to show it in this many segments. */
  private static final int SEGMENTS_READ = 32;

  private final RetryingStore bucket;
  private final EventLoop loop;
  private final QueueName name;
  private Optional<Boolean> fifo = Optional.empty();
  private boolean format2;
  private int segmentsRead;

  SettingsEvidence(RetryingStore bucket, EventLoop loop, QueueName name) {
    this.bucket = bucket;
    this.loop = loop;
    this.name = name;
  }

  /** Empty if no message could be read. */
  Optional<Boolean> fifo() {
    return fifo;
  }

  /** Whether it surely had format 2. */
  boolean format2() {
    return format2;
  }

  CompletableFuture<?> gather(QueueSurvey survey) {
    for (ManifestSlotScan ring : survey.broken()) {
      ring.inlineSegments()
          .forEach(
              inline ->
                  SegmentCodec.salvage(ring.keys().manifest(0), inline)
                      .intact()
                      .forEach(this::note));
    }
    return bucket.list(ShardKeys.objectsOf(name), this::readSome);
  }

  private CompletableFuture<Void> readSome(List<String> keys) {
    format2 |=
        keys.stream()
            .anyMatch(key -> is(ObjectId.Kind.RECORDS, key) || is(ObjectId.Kind.RESULTS, key));
    Iterator<String> segments =
        keys.stream().filter(key -> is(ObjectId.Kind.SEGMENT, key)).iterator();
    return Futures.repeat(
        loop,
        () -> {
          if (!segments.hasNext()
              || (fifo.isPresent() && (format2 || segmentsRead >= SEGMENTS_READ))) {
            return completedFuture(false);
          }
          segmentsRead++;
          return SegmentRecovery.read(bucket, segments.next(), refusal -> {})
              .thenApply(
                  remains -> {
                    remains.ifPresent(some -> some.intact().forEach(this::note));
                    return true;
                  });
        });
  }

  private void note(EncodedRecord encoded) {
    MessageRecord record = MessageCodec.decode("a segment", encoded.record());
    // Only a FIFO queue's index has groups. A standard queue's has the tenant in the group's place.
    long indexed = encoded.metadata().group();
    boolean byGroup =
        indexed != DeliveryMetadata.NO_GROUP
            && record
                .tenant()
                .filter(tenant -> KeyDigest.ofTenant(tenant).asGroup() == indexed)
                .isEmpty();
    fifo = Optional.of(fifo.orElse(byGroup));
    // A message that was moved keeps its tenant and priority in a queue of any format.
    format2 |=
        encoded.metadata().job().expiresAt() != ExtentExpiry.NEVER
            || (record.moves() == 0
                && (record.tenant().isPresent() || record.priority() != Message.DEFAULT_PRIORITY));
  }

  private boolean is(ObjectId.Kind kind, String key) {
    return ShardKeys.ownerOf(name, key)
        .flatMap(owner -> owner.parse(key))
        .filter(object -> object.kind() == kind)
        .isPresent();
  }
}
