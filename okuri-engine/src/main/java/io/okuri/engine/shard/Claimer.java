package io.okuri.engine.shard;

import static java.util.Objects.requireNonNull;
import static java.util.concurrent.CompletableFuture.failedFuture;

import io.okuri.OverloadedException;
import io.okuri.Settlement;
import io.okuri.StoreException;
import io.okuri.UnknownOutcomeException;
import io.okuri.engine.format.ReceiptCodec;
import io.okuri.engine.model.Lane;
import io.okuri.engine.model.Positions;
import io.okuri.engine.model.ShardState;
import io.okuri.engine.model.Ticket;
import io.okuri.engine.model.Traits;
import io.okuri.engine.port.Futures;
import io.okuri.engine.port.Moment;
import io.okuri.engine.transition.Claim;
import io.okuri.engine.transition.Demand;
import io.okuri.engine.transition.Draft;
import io.okuri.engine.transition.Grant;
import io.okuri.engine.transition.Library;
import io.okuri.engine.transition.Loss;
import io.okuri.engine.transition.ReadBudget;
import io.okuri.engine.transition.Reading;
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
public final class Claimer {
  /** No claim has this token, so a ticket that bears it is stale. */
  private static final long NO_TOKEN = 0;

  private static final Duration RELEASE_PATIENCE = Duration.ofMinutes(15);

  /**
   * So many claims in a row that the store refuses to read look like a lack of permission, which a
   * caller must hear of.
   */
  private static final int MAX_REFUSED_CLAIMS = 3;

  private final Shard shard;
  private final long incarnation;
  private final ReceiptCodec receipts;
  private final SuspectLot suspectLot = new SuspectLot();
  private int refusedClaims;

  public Claimer(Shard shard, long incarnation) {
    this.shard = shard;
    this.incarnation = incarnation;
    this.receipts = new ReceiptCodec(shard.keys().queue());
  }

  /**
   * What claims would come to on the known manifest.
   *
   * @param served by index, the demands that would change it, and the bytes that each would read
   * @param oldest the position in the log of the first message that they would get, or else 0
   */
  public record Forecast(Map<Integer, Long> served, long oldest) {}

  public CompletableFuture<Forecast> forecast(List<Demand> demands) {
    return shard
        .shelf()
        .consult((state, library) -> forecast(demands, shard.committer().draft(state, library)));
  }

  /**
   * Commits a claim, then reads its messages. Those that are damaged are given back, with the rest
   * of their FIFO group.
   */
  public CompletableFuture<List<Claimed>> claim(Supplier<Demand> demand) {
    return shard
        .committer()
        .submitClaim(() -> claimFor(demand.get()))
        .thenCompose(
            grants -> {
              grants.forEach(suspectLot::granted);
              return read(grants, shard.node().deadline(Duration.ZERO), 1);
            });
  }

  public CompletableFuture<List<Settlement>> settle(
      List<Ticket> tickets, Settle.Verdict verdict, Duration linger) {
    long lineage = lineage();
    List<Ticket> ours =
        tickets.stream()
            .map(t -> t.lineage() == lineage ? t : new Ticket(t.shard(), lineage, NO_TOKEN, 0))
            .toList();
    shard.committer().expectMoreLike(tickets.size());
    Settle settle = new Settle(incarnation, ours, verdict);
    return shard
        .committer()
        .submit(() -> settle, linger)
        .thenApply(
            results -> {
              suspectLot.settled(ours, verdict, results);
              return results;
            });
  }

  /** Gives back, with no attempt spent, messages that the application never saw. */
  public void release(List<Ticket> tickets) {
    if (!tickets.isEmpty()) {
      shard.inBackground(release(tickets, shard.node().loop().now().plus(RELEASE_PATIENCE)));
    }
  }

  /** The fault that kept them from being read is likely to fail the first try at this too. */
  private CompletableFuture<List<Settlement>> release(List<Ticket> tickets, Moment deadline) {
    NodeContext node = shard.node();
    return Futures.recover(
        settle(tickets, new Settle.Release(Duration.ZERO), Duration.ZERO),
        failure -> {
          boolean mayPass =
              Futures.isRetryable(failure)
                  || failure instanceof UnknownOutcomeException
                  || failure instanceof OverloadedException;
          return mayPass && !node.errands().isClosing() && !node.loop().hasPassed(deadline)
              ? release(tickets, deadline)
              : failedFuture(failure);
        });
  }

  private Forecast forecast(List<Demand> demands, Draft draft) {
    Map<Integer, Long> served = new HashMap<>();
    List<Grant> grants = new ArrayList<>();
    for (int i = 0; i < demands.size(); i++) {
      int before = draft.changes();
      List<Grant> granted = claimFor(demands.get(i)).apply(draft);
      grants.addAll(granted);
      if (draft.changes() > before) {
        served.put(i, ReadBudget.costOf(granted, draft));
      } else if (demands.get(i).suspectsHeld() == 0) {
        break; // It would have taken anything, so there is nothing for the rest.
      }
    }
    Optional<Grant> first = grants.stream().findFirst().filter(grant -> grant.lane() == Lane.LOG);
    return new Forecast(served, first.map(grant -> grant.positions().first()).orElse(0L));
  }

  private Claim claimFor(Demand demand) {
    return new Claim(
        incarnation,
        demand.within(shard.node().downloads().readBytes()),
        shard.shelf().unreadable(),
        suspectLot.size());
  }

  /** The claim is committed, so its messages are worth waiting for, or else giving back. */
  private CompletableFuture<List<Claimed>> read(List<Grant> grants, Moment deadline, int tries) {
    NodeContext node = shard.node();
    return Futures.recover(
        shard.shelf().consult((state, library) -> read(grants, state, library)),
        failure -> {
          if (Futures.isRetryable(failure) && !node.loop().hasPassed(deadline)) {
            return node.loop()
                .sleep(node.ports().backoff(tries))
                .thenCompose(woken -> read(grants, deadline, tries + 1));
          }
          release(grants.stream().flatMap(this::ticketsOf).toList());
          return failedFuture(failure);
        });
  }

  private List<Claimed> read(List<Grant> grants, ShardState state, Library library) {
    // Grants share segments, so each lane is read once for all of them.
    Map<Long, Positions> byLane = new TreeMap<>();
    grants.forEach(grant -> byLane.merge(grant.lane(), grant.positions(), Positions::plus));
    Map<Long, Reading> readings = new TreeMap<>();
    Library.forEach(
        state.lanes().stream().filter(lane -> byLane.containsKey(lane.id())).toList(),
        lane -> {
          Positions granted = byLane.getOrDefault(lane.id(), Positions.NONE);
          readings.put(
              lane.id(), Reading.of(lane, granted.intersect(state.unsettled(lane)), library));
        });

    Map<Long, Map<Long, Reading.Found>> found = new HashMap<>();
    readings.forEach(
        (lane, reading) -> {
          reading.losses().forEach(shard.shelf()::avoid);
          found.put(lane, reading.byPosition());
        });
    readings.values().stream()
        .flatMap(reading -> reading.losses().stream())
        .filter(Loss::isRefusal)
        .findFirst()
        .filter(refusal -> found.values().stream().allMatch(Map::isEmpty))
        .ifPresentOrElse(this::countRefusal, () -> refusedClaims = 0);
    return deliveries(grants, found);
  }

  private void countRefusal(Loss refusal) {
    if (++refusedClaims % MAX_REFUSED_CLAIMS == 0) {
      throw (StoreException) requireNonNull(refusal.cause().getCause());
    }
  }

  private List<Claimed> deliveries(List<Grant> grants, Map<Long, Map<Long, Reading.Found>> found) {
    List<Claimed> deliveries = new ArrayList<>();
    List<Ticket> unread = new ArrayList<>();
    Set<Long> brokenGroups = new HashSet<>();
    for (Grant grant : grants) {
      Map<Long, Reading.Found> records = found.getOrDefault(grant.lane(), Map.of());
      for (Ticket ticket : ticketsOf(grant).toList()) {
        Reading.Found record = records.get(ticket.position());
        long group = grant.hold().group();
        if (record == null || (group != Traits.NO_GROUP && brokenGroups.contains(group))) {
          unread.add(ticket);
          brokenGroups.add(group);
        } else {
          deliveries.add(new Claimed(record, grant, ticket, receipts));
        }
      }
    }
    release(unread);
    deliveries.sort(Comparator.comparingLong(delivery -> delivery.sequence().orElse(0)));
    return deliveries;
  }

  private Stream<Ticket> ticketsOf(Grant grant) {
    long lineage = lineage();
    return grant.positions().stream()
        .mapToObj(position -> new Ticket(shard.keys().shard(), lineage, grant.token(), position));
  }

  private long lineage() {
    return shard.ring().head().orElseThrow().history().lineage();
  }
}
