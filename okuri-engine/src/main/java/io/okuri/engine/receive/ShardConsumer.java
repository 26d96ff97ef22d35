package io.okuri.engine.receive;

import static java.util.concurrent.CompletableFuture.completedFuture;
import static java.util.concurrent.CompletableFuture.failedFuture;

import io.okuri.OverloadedException;
import io.okuri.Settlement;
import io.okuri.UnknownOutcomeException;
import io.okuri.engine.commit.Forwarder;
import io.okuri.engine.commit.GroupCommitter;
import io.okuri.engine.commit.ShardContext;
import io.okuri.engine.commit.ShardUplink;
import io.okuri.engine.context.BackgroundWork;
import io.okuri.engine.context.NodeContext;
import io.okuri.engine.hold.DecodedReceipt;
import io.okuri.engine.hold.Hold;
import io.okuri.engine.lane.Lane;
import io.okuri.engine.lane.Ordering;
import io.okuri.engine.manifest.QueueDefinition;
import io.okuri.engine.port.Futures;
import io.okuri.engine.port.MonotonicTime;
import io.okuri.engine.storage.ManifestStore;
import io.okuri.engine.storage.ShardObjects;
import io.okuri.engine.transition.Claim;
import io.okuri.engine.transition.ClaimGrant;
import io.okuri.engine.transition.ClaimRequest;
import io.okuri.engine.transition.ManifestDraft;
import io.okuri.engine.transition.ManifestFullException;
import io.okuri.engine.transition.Settle;
import io.okuri.engine.transition.Transition;
import io.okuri.engine.value.Bytes;
import io.okuri.engine.value.Comparables;
import io.okuri.engine.value.Positions;
import io.okuri.engine.wire.PeerMessage;
import io.okuri.engine.wire.SettleOperation;
import io.okuri.engine.wire.ShardNews;
import java.time.Duration;
import java.time.Instant;
import java.util.ArrayList;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.concurrent.CompletableFuture;
import java.util.function.Supplier;

/** Claims messages of one shard and reads them, and settles their receipts. */
public final class ShardConsumer {
  /** No claim has this token, so a receipt that bears it is stale. */
  private static final long NO_TOKEN = 0;

  private static final int MAX_DAMAGED_RANGES = 1024;
  private static final Duration RELEASE_PATIENCE = Duration.ofMinutes(15);

  private final NodeContext node;
  private final ManifestStore manifests;
  private final ShardObjects objects;
  private final GroupCommitter committer;
  private final ShardUplink uplink;
  private final Forwarder forwarder;
  private final BackgroundWork background;
  private final Supplier<CompletableFuture<Void>> finishMoves;
  private final long incarnation;
  private final Ordering ordering;
  private final ClaimReader reader;
  private final AckWriter acks;
  private final PoisonSuspectLimit suspectAllowance = new PoisonSuspectLimit();

  public ShardConsumer(
      ShardContext shard,
      QueueDefinition definition,
      Supplier<CompletableFuture<Void>> finishMoves) {
    this.node = shard.node();
    this.manifests = shard.manifests();
    this.objects = shard.objects();
    this.committer = shard.committer();
    this.uplink = shard.uplink();
    this.forwarder = shard.forwarder();
    this.background = shard.background();
    this.finishMoves = finishMoves;
    this.ordering = definition.ordering();
    this.incarnation = definition.incarnation();
    this.reader = new ClaimReader(node, manifests, objects, ordering, this::release);
    this.acks = new AckWriter(node, manifests, objects, this::commit);
  }

  /**
   * What claims would come to on the known manifest.
   *
   * @param served by index, the requests that would change it, and the bytes that each would read
   * @param first their first grant, unless that is from a delay lane
   * @param share see {@link #fairly}
   */
  public record Forecast(Map<Integer, Long> served, Optional<ClaimGrant> first, long share) {
    /** Whether the first message that they would get was sent since the lanes were like this. */
    boolean isNewerThan(List<Lane> earlier) {
      return first
          .filter(
              grant ->
                  earlier.stream()
                      .noneMatch(
                          lane ->
                              lane.id() == grant.lane() && grant.positions().first() < lane.end()))
          .isPresent();
    }
  }

  public CompletableFuture<Forecast> forecast(List<ClaimRequest> requests) {
    return objects.query((state, loaded) -> forecast(requests, committer.draft(state, loaded)));
  }

  private record Committed(List<ClaimGrant> grants, boolean awaitsDeadLetters) {}

  /** Commits a claim. */
  CompletableFuture<List<ClaimGrant>> claim(Supplier<ClaimRequest> request, long share) {
    return committer
        .submitClaim(() -> notingDeadLetters(claimFor(fairly(request.get(), share))))
        .thenCompose(
            claim ->
                claim.awaitsDeadLetters()
                    ? awaitMoves(claim.grants()).thenApply(moved -> claim.grants())
                    : completedFuture(claim.grants()));
  }

  private static Transition<Committed> notingDeadLetters(Claim claim) {
    return draft -> {
      long before = draft.deadLettered();
      List<ClaimGrant> grants = claim.apply(draft);
      return new Committed(grants, claim.request().sqsRules() && draft.deadLettered() > before);
    };
  }

  /**
   * The wait must use up neither the grants' visibility nor a node's patience with its coordinator.
   */
  private CompletableFuture<Void> awaitMoves(List<ClaimGrant> grants) {
    Duration longest =
        grants.stream()
            .map(grant -> grant.visibility().dividedBy(10))
            .reduce(node.uplink().patience().dividedBy(2), Comparables::min);
    CompletableFuture<Void> over = node.loop().sleep(longest);
    Futures.whenDone(finishMoves.get(), () -> over.complete(null));
    return over;
  }

  /**
   * Reads the messages of a claim that was made for this node.
   *
   * @param records as in {@link PeerMessage.Granted}
   */
  CompletableFuture<List<ClaimedMessage>> read(List<ClaimGrant> grants, List<Bytes> records) {
    grants.forEach(suspectAllowance::granted);
    return reader.read(grants, records);
  }

  /**
   * What to tell the node that a claim was made for, with the records if they are few and at hand.
   */
  public CompletableFuture<PeerMessage.Granted> describe(long id, List<ClaimGrant> grants) {
    long bytes = ClaimGrant.bytesToRead(grants, manifests.state()::lane, node.limits());
    PeerMessage.Granted granted =
        new PeerMessage.Granted(
            id,
            manifests.keys().shard(),
            ShardNews.of(manifests.state()),
            grants,
            bytes,
            List.of());
    return bytes > node.limits().bulkBytes() || node.claiming().isFull()
        ? completedFuture(granted)
        : reader.records(grants).thenApply(granted::withRecords);
  }

  /** Gives back a claim that its receiver will never hear of. */
  public void abandon(List<ClaimGrant> grants) {
    release(reader.receiptsOf(grants));
  }

  /** Gives back the live claims that name a holder and have a token above {@code heardOf}. */
  CompletableFuture<Void> releaseUnheard(long holder, long heardOf) {
    return manifests
        .current()
        .thenAccept(
            state -> {
              Instant now = node.ports().now();
              state
                  .holds()
                  .forEach(
                      (hold, positions) -> {
                        if (hold.status() instanceof Hold.Claimed claimed
                            && claimed.holder().writer() == holder
                            && claimed.token() > heardOf
                            && hold.hidden().contains(now)) {
                          release(reader.receiptsOf(claimed.token(), positions).toList());
                        }
                      });
            });
  }

  /** This node as a receiver, over its connection with this number, or with 0 directly. */
  ClaimRequest.Receiver receiver(long connection) {
    return new ClaimRequest.Receiver(
        committer.id() + connection, suspectAllowance.size(), objects.unreadable());
  }

  ShardUplink uplink() {
    return uplink;
  }

  long lineage() {
    return manifests.lineage();
  }

  /** Whether it knows of more damage than a request to a coordinator should list. */
  boolean avoidsMuchDamage() {
    return objects.unreadable().values().stream().mapToInt(Positions::rangeCount).sum()
        > MAX_DAMAGED_RANGES;
  }

  public CompletableFuture<List<Settlement>> settle(
      List<DecodedReceipt> receipts, Settle.Verdict verdict, Duration linger) {
    return verdict instanceof Settle.Ack ack
        ? acks.ack(receipts, ack.results(), linger)
        : commit(receipts, verdict, linger);
  }

  private CompletableFuture<List<Settlement>> commit(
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
    // Under a rate the work comes in bursts, and other nodes would wait for a turn that is not
    // taken.
    committer
        .turns()
        .demand()
        .count(manifests.state().settings().rate().isPresent() ? 0 : receipts.size());
    SettleOperation settle = new SettleOperation(new Settle(incarnation, ours, verdict));
    return forwarder
        .submit(() -> settle, linger, node.deadline(linger))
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
    long share =
        requests.stream().allMatch(request -> request.remote().isEmpty())
            ? Long.MAX_VALUE
            : 1 + Math.max(0, draft.readyAtMost() - 1) / requests.size();
    boolean someOvertake = requests.stream().anyMatch(ClaimRequest::sqsRules);
    for (int i = 0; i < requests.size(); i++) {
      int before = draft.changes();
      List<ClaimGrant> granted;
      try {
        granted = claimFor(fairly(requests.get(i), share)).apply(draft);
      } catch (ManifestFullException theCommitterWillMakeRoom) {
        served.put(i, 0L);
        continue;
      }
      grants.addAll(granted);
      if (draft.changes() > before) {
        served.put(i, ClaimGrant.bytesToRead(granted, draft::findLane, node.limits()));
      } else if (requests.get(i).suspectsHeld() == 0
          && requests.get(i).sqsRules() == someOvertake
          && requests.get(i).remote().stream().allMatch(from -> from.unreadable().isEmpty())) {
        break; // It would have taken anything, so there is nothing for the rest.
      }
    }
    Optional<ClaimGrant> first =
        grants.stream().findFirst().filter(grant -> !draft.lane(grant.lane()).isDelayLane());
    return new Forecast(served, first, share);
  }

  /**
   * Keeps the first of several nodes' receivers from taking what the others could start at once. A
   * FIFO group has one holder, so nothing is gained by cutting that short.
   */
  private ClaimRequest fairly(ClaimRequest request, long share) {
    return request.atMost(
        ordering == Ordering.BY_GROUP ? Math.max(share, request.perGroup()) : share);
  }

  private Claim claimFor(ClaimRequest request) {
    return new Claim(
        incarnation,
        request.within(node.downloads().readBytes()),
        request.remote().isEmpty() ? receiver(0) : request.remote().get(manifests.keys().shard()));
  }
}
