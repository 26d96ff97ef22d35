package io.okuri.engine.receive;

import static java.util.Objects.requireNonNull;
import static java.util.concurrent.CompletableFuture.failedFuture;

import io.okuri.OverloadedException;
import io.okuri.Settlement;
import io.okuri.StoreException;
import io.okuri.UnknownOutcomeException;
import io.okuri.engine.commit.GroupCommitter;
import io.okuri.engine.context.BackgroundWork;
import io.okuri.engine.context.NodeContext;
import io.okuri.engine.format.ReceiptCodec;
import io.okuri.engine.model.DecodedReceipt;
import io.okuri.engine.model.DeliveryMetadata;
import io.okuri.engine.model.Lane;
import io.okuri.engine.model.ManifestState;
import io.okuri.engine.model.Ordering;
import io.okuri.engine.model.Positions;
import io.okuri.engine.model.QueueDefinition;
import io.okuri.engine.port.Futures;
import io.okuri.engine.port.MonotonicTime;
import io.okuri.engine.read.LoadedObjectReader;
import io.okuri.engine.read.RecordReadResult;
import io.okuri.engine.read.UnreadableMessages;
import io.okuri.engine.storage.ManifestStore;
import io.okuri.engine.storage.ShardObjects;
import io.okuri.engine.transition.Claim;
import io.okuri.engine.transition.ClaimGrant;
import io.okuri.engine.transition.ClaimRequest;
import io.okuri.engine.transition.ManifestDraft;
import io.okuri.engine.transition.Settle;
import java.time.Duration;
import java.util.ArrayList;
import java.util.Comparator;
import java.util.HashMap;
import java.util.HashSet;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.Set;
import java.util.TreeMap;
import java.util.concurrent.CompletableFuture;
import java.util.function.Supplier;
import java.util.stream.Stream;

/** Claims messages of one shard and reads them, and settles their receipts. */
public final class ShardConsumer {
  /** No claim has this token, so a receipt that bears it is stale. */
  private static final long NO_TOKEN = 0;

  private static final Duration RELEASE_PATIENCE = Duration.ofMinutes(15);

  /**
   * So many claims in a row that the store refuses to read look like a lack of permission, which a
   * caller must hear of.
   */
  private static final int MAX_REFUSED_CLAIMS = 3;

  private final NodeContext node;
  private final ManifestStore manifests;
  private final ShardObjects objects;
  private final GroupCommitter committer;
  private final BackgroundWork background;
  private final long incarnation;
  private final Ordering ordering;
  private final ReceiptCodec receipts;
  private final PoisonSuspectLimit suspectAllowance = new PoisonSuspectLimit();
  private int refusedClaims;

  public ShardConsumer(
      NodeContext node,
      ManifestStore manifests,
      ShardObjects objects,
      GroupCommitter committer,
      BackgroundWork background,
      QueueDefinition definition) {
    this.ordering = definition.ordering();
    this.node = node;
    this.manifests = manifests;
    this.objects = objects;
    this.committer = committer;
    this.background = background;
    this.incarnation = definition.incarnation();
    this.receipts = new ReceiptCodec(manifests.keys().queue());
  }

  /**
   * What claims would come to on the known manifest.
   *
   * @param served by index, the requests that would change it, and the bytes that each would read
   * @param oldest the position in the log of the first message that they would get, or else 0
   */
  public record Forecast(Map<Integer, Long> served, long oldest) {}

  public CompletableFuture<Forecast> forecast(List<ClaimRequest> requests) {
    return objects.query((state, reader) -> forecast(requests, committer.draft(state, reader)));
  }

  /**
   * Commits a claim, then reads its messages. Those that are damaged are given back, with the rest
   * of their FIFO group.
   */
  public CompletableFuture<List<ClaimedMessage>> claim(Supplier<ClaimRequest> request) {
    return committer
        .submitClaim(() -> claimFor(request.get()))
        .thenCompose(
            grants -> {
              grants.forEach(suspectAllowance::granted);
              return read(grants, node.deadline(Duration.ZERO), 1);
            });
  }

  public CompletableFuture<List<Settlement>> settle(
      List<DecodedReceipt> receipts, Settle.Verdict verdict, Duration linger) {
    long lineage = lineage();
    List<DecodedReceipt> ours =
        receipts.stream()
            .map(
                receipt ->
                    receipt.lineage() == lineage
                        ? receipt
                        : new DecodedReceipt(receipt.shard(), lineage, NO_TOKEN, 0))
            .toList();
    committer.expectMoreLike(receipts.size());
    Settle settle = new Settle(incarnation, ours, verdict);
    return committer
        .submit(() -> settle, linger)
        .thenApply(
            results -> {
              suspectAllowance.settled(ours, verdict, results);
              return results;
            });
  }

  /** Gives back, with no attempt spent, messages that the application never saw. */
  public void release(List<DecodedReceipt> receipts) {
    if (!receipts.isEmpty()) {
      background.run(release(receipts, node.loop().now().plus(RELEASE_PATIENCE)));
    }
  }

  /**
   * Gives claimed messages back. It retries, since the fault that broke their read may break this
   * too.
   */
  private CompletableFuture<List<Settlement>> release(
      List<DecodedReceipt> receipts, MonotonicTime deadline) {
    return Futures.recover(
        settle(receipts, new Settle.Release(Duration.ZERO), Duration.ZERO),
        failure -> {
          boolean mayPass =
              Futures.isRetryable(failure)
                  || failure instanceof UnknownOutcomeException
                  || failure instanceof OverloadedException;
          return mayPass && !node.pending().isClosing() && !node.loop().hasPassed(deadline)
              ? release(receipts, deadline)
              : failedFuture(failure);
        });
  }

  Forecast forecast(List<ClaimRequest> requests, ManifestDraft draft) {
    Map<Integer, Long> served = new HashMap<>();
    List<ClaimGrant> grants = new ArrayList<>();
    for (int i = 0; i < requests.size(); i++) {
      int before = draft.changes();
      List<ClaimGrant> granted = claimFor(requests.get(i)).apply(draft);
      grants.addAll(granted);
      if (draft.changes() > before) {
        served.put(i, ClaimGrant.bytesToRead(granted, draft));
      } else if (requests.get(i).suspectsHeld() == 0) {
        break; // It would have taken anything, so there is nothing for the rest.
      }
    }
    Optional<ClaimGrant> first =
        grants.stream()
            .findFirst()
            .filter(grant -> draft.lane(grant.lane()).kind() == Lane.Kind.LOG);
    return new Forecast(served, first.map(grant -> grant.positions().first()).orElse(0L));
  }

  private Claim claimFor(ClaimRequest request) {
    return new Claim(
        incarnation,
        request.within(node.downloads().readBytes()),
        objects.unreadable(),
        suspectAllowance.size());
  }

  /** The claim is committed, so its messages are worth waiting for, or else giving back. */
  private CompletableFuture<List<ClaimedMessage>> read(
      List<ClaimGrant> grants, MonotonicTime deadline, int tries) {
    return Futures.recover(
        objects.query((state, reader) -> read(grants, state, reader)),
        failure -> {
          if (Futures.isRetryable(failure) && !node.loop().hasPassed(deadline)) {
            return node.loop()
                .sleep(node.ports().backoff(tries))
                .thenCompose(woken -> read(grants, deadline, tries + 1));
          }
          release(grants.stream().flatMap(this::receiptsOf).toList());
          return failedFuture(failure);
        });
  }

  private List<ClaimedMessage> read(
      List<ClaimGrant> grants, ManifestState state, LoadedObjectReader reader) {
    // Grants share segments, so each lane is read once for all of them.
    Map<Long, Positions> byLane = new TreeMap<>();
    grants.forEach(grant -> byLane.merge(grant.lane(), grant.positions(), Positions::plus));
    Map<Long, RecordReadResult> readings = new TreeMap<>();
    LoadedObjectReader.forEach(
        state.lanes().stream().filter(lane -> byLane.containsKey(lane.id())).toList(),
        lane -> {
          Positions granted = byLane.getOrDefault(lane.id(), Positions.NONE);
          readings.put(
              lane.id(),
              RecordReadResult.of(lane, granted.intersect(state.unsettled(lane)), reader));
        });

    Map<Long, Map<Long, RecordReadResult.Found>> found = new HashMap<>();
    readings.forEach(
        (lane, reading) -> {
          reading.losses().forEach(objects::avoid);
          found.put(lane, reading.byPosition());
        });
    readings.values().stream()
        .flatMap(reading -> reading.losses().stream())
        .filter(UnreadableMessages::isRefusal)
        .findFirst()
        .filter(refusal -> found.values().stream().allMatch(Map::isEmpty))
        .ifPresentOrElse(this::countRefusal, () -> refusedClaims = 0);
    return deliveries(grants, found);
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
      for (DecodedReceipt receipt : receiptsOf(grant).toList()) {
        RecordReadResult.Found record = records.get(receipt.position());
        long group = ordering.keyOf(grant.hold().group());
        if (record == null
            || (group != DeliveryMetadata.NO_GROUP && brokenGroups.contains(group))) {
          unread.add(receipt);
          brokenGroups.add(group);
        } else {
          deliveries.add(new ClaimedMessage(record, grant, receipt, receipts, ordering));
        }
      }
    }
    release(unread);
    deliveries.sort(Comparator.comparingLong(delivery -> delivery.sequence().orElse(0)));
    return deliveries;
  }

  private Stream<DecodedReceipt> receiptsOf(ClaimGrant grant) {
    long lineage = lineage();
    return grant.positions().stream()
        .mapToObj(
            position ->
                new DecodedReceipt(manifests.keys().shard(), lineage, grant.token(), position));
  }

  private long lineage() {
    return manifests.head().orElseThrow().history().lineage();
  }
}
