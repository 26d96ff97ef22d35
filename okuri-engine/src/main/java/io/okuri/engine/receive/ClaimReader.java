package io.okuri.engine.receive;

import static java.util.Objects.requireNonNull;
import static java.util.concurrent.CompletableFuture.completedFuture;
import static java.util.concurrent.CompletableFuture.failedFuture;

import io.okuri.StoreException;
import io.okuri.engine.context.NodeContext;
import io.okuri.engine.format.ReceiptCodec;
import io.okuri.engine.hold.DecodedReceipt;
import io.okuri.engine.hold.Hold;
import io.okuri.engine.lane.DeliveryMetadata;
import io.okuri.engine.lane.EncodedRecord;
import io.okuri.engine.lane.Ordering;
import io.okuri.engine.manifest.ManifestState;
import io.okuri.engine.port.Futures;
import io.okuri.engine.port.MonotonicTime;
import io.okuri.engine.read.LoadedObjectReader;
import io.okuri.engine.read.RecordReadResult;
import io.okuri.engine.read.UnreadableMessages;
import io.okuri.engine.storage.ManifestStore;
import io.okuri.engine.storage.ShardObjects;
import io.okuri.engine.transition.ClaimGrant;
import io.okuri.engine.value.Bytes;
import io.okuri.engine.value.Positions;
import java.time.Duration;
import java.util.ArrayList;
import java.util.Comparator;
import java.util.HashMap;
import java.util.HashSet;
import java.util.Iterator;
import java.util.List;
import java.util.Map;
import java.util.Set;
import java.util.TreeMap;
import java.util.concurrent.CompletableFuture;
import java.util.function.Consumer;
import java.util.stream.Stream;

/**
 * Reads the messages of committed claims. Those that are damaged are given back, with the rest of
 * their FIFO group.
 */
final class ClaimReader {
  /**
   * So many claims in a row that the store refuses to read look like a lack of permission, which a
   * caller must hear of.
   */
  private static final int MAX_REFUSED_CLAIMS = 3;

  /** A coordinator that takes longer than this to read a claim leaves that to its receiver. */
  private static final Duration RELAY_PATIENCE = Duration.ofMillis(500);

  private final NodeContext node;
  private final ManifestStore manifests;
  private final ShardObjects objects;
  private final Ordering ordering;
  private final ReceiptCodec receipts;
  private final Consumer<List<DecodedReceipt>> release;
  private int refusedClaims;

  ClaimReader(
      NodeContext node,
      ManifestStore manifests,
      ShardObjects objects,
      Ordering ordering,
      Consumer<List<DecodedReceipt>> release) {
    this.node = node;
    this.manifests = manifests;
    this.objects = objects;
    this.ordering = ordering;
    this.receipts = new ReceiptCodec(manifests.keys().queue());
    this.release = release;
  }

  /** Takes the records from {@code sent}, if a coordinator has sent any. */
  CompletableFuture<List<ClaimedMessage>> read(List<ClaimGrant> grants, List<Bytes> sent) {
    if (sent.isEmpty()) {
      return read(grants, node.deadline(Duration.ZERO), 1);
    }
    Iterator<Bytes> records = sent.iterator();
    Map<Long, Map<Long, RecordReadResult.Found>> found = new HashMap<>();
    for (ClaimGrant grant : grants) {
      Map<Long, RecordReadResult.Found> lane =
          found.computeIfAbsent(grant.lane(), id -> new HashMap<>());
      grant.positions().stream()
          .forEach(
              position ->
                  lane.put(
                      position,
                      new RecordReadResult.Found(
                          position,
                          new EncodedRecord(DeliveryMetadata.PLAIN, records.next()),
                          "the coordinator's reply")));
    }
    return Futures.attempt(() -> completedFuture(deliveries(grants, found)));
  }

  /** The records of the grants in turn, or none if any is damaged or slow to come. */
  CompletableFuture<List<Bytes>> records(List<ClaimGrant> grants) {
    CompletableFuture<List<Bytes>> records = new CompletableFuture<>();
    Futures.when(
        objects.query((state, reader) -> records(grants, state, reader)),
        records::complete,
        failure -> records.complete(List.of()));
    if (!records.isDone()) {
      node.loop().at(node.loop().now().plus(RELAY_PATIENCE), () -> records.complete(List.of()));
    }
    return records;
  }

  List<DecodedReceipt> receiptsOf(List<ClaimGrant> grants) {
    return grants.stream().flatMap(grant -> receiptsOf(grant.token(), grant.positions())).toList();
  }

  Stream<DecodedReceipt> receiptsOf(long token, Positions positions) {
    long lineage = manifests.lineage();
    return positions.stream()
        .mapToObj(
            position -> new DecodedReceipt(manifests.keys().shard(), lineage, token, position));
  }

  private static List<Bytes> records(
      List<ClaimGrant> grants, ManifestState state, LoadedObjectReader reader) {
    Map<Long, Map<Long, RecordReadResult.Found>> found =
        byPosition(readLanes(grants, state, reader));
    List<Bytes> records = new ArrayList<>();
    for (ClaimGrant grant : grants) {
      for (long position : grant.positions().stream().toArray()) {
        RecordReadResult.Found record = found.getOrDefault(grant.lane(), Map.of()).get(position);
        if (record == null || hadExpired(record, grant)) {
          return List.of();
        }
        records.add(record.encoded().record());
      }
    }
    return records;
  }

  /** The claim is committed, so its messages are worth waiting for, or else giving back. */
  private CompletableFuture<List<ClaimedMessage>> read(
      List<ClaimGrant> grants, MonotonicTime deadline, int tries) {
    boolean seen = grants.stream().allMatch(grant -> grant.token() < manifests.state().nextToken());
    return Futures.recover(
        (seen ? Futures.done() : manifests.refresh())
            .thenCompose(fresh -> objects.query((state, reader) -> read(grants, state, reader))),
        failure -> {
          if (Futures.isRetryable(failure) && !node.loop().hasPassed(deadline)) {
            return node.loop()
                .sleep(node.ports().backoff(tries))
                .thenCompose(woken -> read(grants, deadline, tries + 1));
          }
          release.accept(receiptsOf(grants));
          return failedFuture(failure);
        });
  }

  private List<ClaimedMessage> read(
      List<ClaimGrant> grants, ManifestState state, LoadedObjectReader reader) {
    Map<Long, RecordReadResult> readings = readLanes(grants, state, reader);
    Map<Long, Map<Long, RecordReadResult.Found>> found = byPosition(readings);
    List<UnreadableMessages> losses =
        readings.values().stream().flatMap(reading -> reading.losses().stream()).toList();
    losses.forEach(objects::avoid);
    losses.stream()
        .filter(UnreadableMessages::isRefusal)
        .findFirst()
        .filter(refusal -> found.values().stream().allMatch(Map::isEmpty))
        .ifPresentOrElse(this::countRefusal, () -> refusedClaims = 0);
    return deliveries(grants, found);
  }

  /** Grants share segments, so each lane is read once for all of them. */
  private static Map<Long, RecordReadResult> readLanes(
      List<ClaimGrant> grants, ManifestState state, LoadedObjectReader reader) {
    Map<Long, Positions> byLane = new TreeMap<>();
    grants.forEach(grant -> byLane.merge(grant.lane(), grant.positions(), Positions::plus));
    Map<Long, RecordReadResult> readings = new TreeMap<>();
    LoadedObjectReader.forEach(
        state.lanes().stream().filter(lane -> byLane.containsKey(lane.id())).toList(),
        lane -> {
          Positions granted = byLane.getOrDefault(lane.id(), Positions.NONE);
          // Most often they are still under their own holds, which saves adding up all the others.
          boolean held =
              grants.stream()
                  .allMatch(grant -> grant.positions().equals(state.holds().get(grant.hold())));
          readings.put(
              lane.id(),
              RecordReadResult.of(
                  lane, held ? granted : granted.intersect(state.unsettled(lane)), reader));
        });
    return readings;
  }

  private static Map<Long, Map<Long, RecordReadResult.Found>> byPosition(
      Map<Long, RecordReadResult> readings) {
    Map<Long, Map<Long, RecordReadResult.Found>> found = new HashMap<>();
    readings.forEach((lane, reading) -> found.put(lane, reading.byPosition()));
    return found;
  }

  /**
   * A claim misses an expiry if it cannot read the index. Given back, the message meets another.
   */
  private static boolean hadExpired(RecordReadResult.Found record, ClaimGrant grant) {
    return grant.hold().attempts() == 1
        && grant.hold().status() instanceof Hold.Claimed claim
        && record.encoded().metadata().isExpiredAt(claim.since());
  }

  private void countRefusal(UnreadableMessages refusal) {
    if (++refusedClaims % MAX_REFUSED_CLAIMS == 0) {
      throw (StoreException) requireNonNull(refusal.cause().getCause());
    }
  }

  private List<ClaimedMessage> deliveries(
      List<ClaimGrant> grants, Map<Long, Map<Long, RecordReadResult.Found>> found) {
    List<ClaimedMessage> deliveries = new ArrayList<>();
    List<DecodedReceipt> unread = new ArrayList<>();
    Set<Long> brokenGroups = new HashSet<>();
    for (ClaimGrant grant : grants) {
      Map<Long, RecordReadResult.Found> records = found.getOrDefault(grant.lane(), Map.of());
      for (DecodedReceipt receipt : receiptsOf(grant.token(), grant.positions()).toList()) {
        RecordReadResult.Found record = records.get(receipt.position());
        long group = ordering.keyOf(grant.hold().group());
        if (record == null
            || hadExpired(record, grant)
            || (group != DeliveryMetadata.NO_GROUP && brokenGroups.contains(group))) {
          unread.add(receipt);
          brokenGroups.add(group);
        } else {
          deliveries.add(new ClaimedMessage(record, grant, receipt, receipts, ordering));
        }
      }
    }
    release.accept(unread);
    deliveries.sort(Comparator.comparingLong(delivery -> delivery.sequence().orElse(0)));
    return deliveries;
  }
}
