package io.okuri.engine.receive;

import io.okuri.QueueName;
import io.okuri.engine.context.NodeContext;
import io.okuri.engine.context.Uplink;
import io.okuri.engine.port.CoalescingTimer;
import io.okuri.engine.port.EventLoop;
import io.okuri.engine.port.Futures;
import io.okuri.engine.port.MonotonicTime;
import io.okuri.engine.transition.ClaimRequest;
import io.okuri.engine.wire.PeerMessage;
import java.time.Duration;
import java.util.LinkedHashMap;
import java.util.LinkedHashSet;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.Set;
import java.util.concurrent.CompletableFuture;
import java.util.stream.Stream;
import org.jspecify.annotations.Nullable;

/**
 * Hands a queue's receives to the coordinator, which polls and claims for them. They come back to
 * this node's own pollers if it declines them or goes away.
 */
final class ReceiveDelegation {
  /** A worker's room changes with every job, and the coordinator need not hear of each. */
  private static final Duration AMEND_DELAY = Duration.ofMillis(20);

  /** When to look for unheard claims after a connection is lost. Its last commit may land late. */
  private static final List<Duration> SEARCHES =
      List.of(Duration.ofSeconds(1), Duration.ofSeconds(4), Duration.ofSeconds(15));

  private final NodeContext node;
  private final EventLoop loop;
  private final Uplink uplink;
  private final QueueName queue;
  private final long incarnation;
  private final List<ShardConsumer> shards;
  private final ReceiveScheduler scheduler;
  private final CoalescingTimer amend;
  private final Runnable onReroute = this::rerouted;
  private final Set<PendingReceive> parked = new LinkedHashSet<>();
  private final Map<PendingReceive, DelegatedReceive> delegated = new LinkedHashMap<>();
  private @Nullable Heard heard;

  ReceiveDelegation(
      NodeContext node,
      QueueName queue,
      long incarnation,
      List<ShardConsumer> shards,
      ReceiveScheduler scheduler) {
    this.node = node;
    this.loop = node.loop();
    this.uplink = node.uplink();
    this.queue = queue;
    this.incarnation = incarnation;
    this.shards = shards;
    this.scheduler = scheduler;
    this.amend =
        new CoalescingTimer(loop, () -> delegated.values().forEach(DelegatedReceive::amend));
  }

  void start() {
    uplink.watch(onReroute);
  }

  void stop() {
    uplink.unwatch(onReroute);
  }

  /**
   * Takes an idle receive off the pollers if a coordinator can serve it, and says whether it did.
   */
  boolean take(PendingReceive receive) {
    Uplink.Route route = uplink.route();
    if ((route != Uplink.Route.CONNECTED && route != Uplink.Route.WAITING)
        || !receive.isOwn()
        || !receive.isIdle()
        || node.claiming().isFull()
        || shards.stream()
            .anyMatch(shard -> shard.uplink().route() != route || shard.avoidsMuchDamage())) {
      return false;
    }
    receive.setClaiming(true);
    if (route == Uplink.Route.WAITING) {
      parked.add(receive);
    } else {
      if (heard == null || heard.connection != uplink.connection()) {
        heard = new Heard(uplink.connection());
      }
      delegated.put(receive, new DelegatedReceive(receive, heard));
    }
    return true;
  }

  boolean hasDelegated() {
    return heard != null;
  }

  void amendSoon() {
    if (!delegated.isEmpty()) {
      amend.runBy(loop.now().plus(AMEND_DELAY));
    }
  }

  /** Hears that a receive's caller has its answer, or has gone. */
  void ended(PendingReceive receive) {
    parked.remove(receive);
    Optional.ofNullable(delegated.remove(receive)).ifPresent(DelegatedReceive::cancel);
  }

  void close() {
    Stream.concat(parked.stream(), delegated.keySet().stream())
        .toList()
        .forEach(receive -> receive.result().complete(List.of()));
  }

  private void rerouted() {
    parked.forEach(receive -> receive.setClaiming(false));
    parked.clear();
    scheduler.waitingToClaim().forEach(scheduler::resume);
  }

  /** The last token of each shard that has come over one connection. */
  private final class Heard {
    final long connection;
    final long[] tokens = new long[shards.size()];
    private boolean lost;

    Heard(long connection) {
      this.connection = connection;
    }

    /**
     * Claims may have been committed and not sent. Left alone, they would expire and cost an
     * attempt.
     */
    void lost() {
      if (!lost) {
        lost = true;
        search();
        SEARCHES.forEach(delay -> loop.at(loop.now().plus(delay), this::search));
      }
    }

    private void search() {
      for (int i = 0; i < tokens.length; i++) {
        node.pending()
            .add(
                shards
                    .get(i)
                    .releaseUnheard(shards.get(i).receiver(connection).holder(), tokens[i]));
      }
    }
  }

  /** A receive that the coordinator has and has not answered. */
  private final class DelegatedReceive {
    private final PendingReceive receive;
    private final Heard heard;
    private final long id = uplink.newId();
    private final CoalescingTimer stall = new CoalescingTimer(loop, () -> uplink.giveUpOn(id));
    private final CompletableFuture<Optional<PeerMessage.Reply>> reply;
    private ClaimRequest asked;

    DelegatedReceive(PendingReceive receive, Heard heard) {
      this.receive = receive;
      this.heard = heard;
      this.asked = request();
      MonotonicTime waitEnd = receive.waitEnd().max(loop.now());
      // Rounded up, so that the answer does not come before the wait is over.
      Duration wait = Duration.ofMillis(waitEnd.since(loop.now()).plusNanos(999_999).toMillis());
      stall.runBy(waitEnd.plus(uplink.patience()));
      reply =
          uplink.ask(
              id,
              new PeerMessage.Receive(
                  id,
                  queue,
                  incarnation,
                  shards.stream().map(ShardConsumer::lineage).toList(),
                  wait.isNegative() ? Duration.ZERO : wait,
                  asked));
      Futures.when(reply, this::answered, receive.result()::completeExceptionally);
    }

    void amend() {
      ClaimRequest now = request();
      if (!now.equals(asked)) {
        asked = now;
        uplink.follow(id, new PeerMessage.Amend(id, now));
      }
    }

    /** A claim may be on its way, which the node gives back before it closes. */
    void cancel() {
      uplink.follow(id, new PeerMessage.Cancel(id));
      stall.runBy(loop.now().plus(uplink.patience()));
      node.pending().add(reply);
    }

    private ClaimRequest request() {
      return receive
          .request()
          .within(node.downloads().readBytes())
          .from(shards.stream().map(shard -> shard.receiver(heard.connection)).toList());
    }

    private void answered(Optional<PeerMessage.Reply> answer) {
      stall.cancel();
      delegated.remove(receive);
      PeerMessage.Reply message = answer.orElse(null);
      if (message instanceof PeerMessage.Granted granted && granted.shard() < shards.size()) {
        granted
            .grants()
            .forEach(
                grant ->
                    heard.tokens[granted.shard()] =
                        Math.max(heard.tokens[granted.shard()], grant.token()));
        shards.get(granted.shard()).uplink().hear(granted.news());
        read(shards.get(granted.shard()), granted);
      } else if (message instanceof PeerMessage.Empty) {
        receive.result().complete(List.of());
      } else {
        if (message instanceof PeerMessage.Declined declined) {
          shards.get(0).uplink().declined(declined);
        }
        // Only once the connection has ended is no claim still on its way.
        if (uplink.route() != Uplink.Route.CONNECTED) {
          heard.lost();
        }
        takeBack();
      }
    }

    private void read(ShardConsumer shard, PeerMessage.Granted granted) {
      if (receive.result().isDone()) {
        shard.abandon(granted.grants());
        return;
      }
      if (granted.records().isEmpty()
          && granted.bytes() >= node.limits().bulkBytes()
          && node.claiming().isFull()) {
        node.claiming().whenFree(() -> read(shard, granted));
        return;
      }
      node.claiming().add(granted.bytes());
      CompletableFuture<List<ClaimedMessage>> reading =
          shard.read(granted.grants(), granted.records());
      node.pending().add(reading);
      Futures.whenDone(reading, () -> node.claiming().remove(granted.bytes()));
      Futures.when(
          reading,
          messages -> {
            if (messages.isEmpty()) {
              takeBack();
            } else {
              receive.deliver(shard, messages);
            }
          },
          receive.result()::completeExceptionally);
    }

    private void takeBack() {
      receive.setClaiming(false);
      if (node.pending().isClosing()) {
        receive.result().complete(List.of());
      } else {
        scheduler.resume(receive);
      }
    }
  }
}
