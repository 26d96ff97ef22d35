package io.okuri.engine.fleet;

import static java.util.concurrent.CompletableFuture.completedFuture;

import io.okuri.OkuriException;
import io.okuri.QueueName;
import io.okuri.QueueNotFoundException;
import io.okuri.UnknownOutcomeException;
import io.okuri.engine.context.ByteQuota;
import io.okuri.engine.port.Futures;
import io.okuri.engine.receive.GrantRelay;
import io.okuri.engine.receive.ShardConsumer;
import io.okuri.engine.shard.Shard;
import io.okuri.engine.transition.ClaimGrant;
import io.okuri.engine.transition.ClaimRequest;
import io.okuri.engine.transport.PeerNetwork;
import io.okuri.engine.wire.PeerCodec;
import io.okuri.engine.wire.PeerMessage;
import io.okuri.engine.wire.SettleOperation;
import io.okuri.engine.wire.ShardNews;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.concurrent.CompletableFuture;
import java.util.function.Supplier;

/** Serves one admitted node's forwards and standing receives. Each is answered once. */
final class PeerRequests {
  /** One node's share of the coordinator's memory. */
  private static final long MAX_BYTES = 8 << 20;

  /** What a request takes beside its frame. */
  private static final int OVERHEAD = 1024;

  private static final int RECEIPT_BYTES = 48;
  private static final int MAX_REASON = 500;

  private final PeerNetwork.Connection connection;
  private final ServedQueue.Directory queues;
  private final ByteQuota memory;
  private final Map<Long, Standing> receives = new LinkedHashMap<>();

  /** Grants leave in order, so that a node knows which it has missed from the last that it got. */
  private CompletableFuture<Void> grantsSent = Futures.done();

  private long bytes;

  PeerRequests(PeerNetwork.Connection connection, ServedQueue.Directory queues, ByteQuota memory) {
    this.connection = connection;
    this.queues = queues;
    this.memory = memory;
  }

  /** Says false if the message is no request that a node may make. */
  boolean serve(PeerMessage message, int size) {
    if (message instanceof PeerMessage.Commit commit) {
      int receipts =
          commit.forward().operations().stream()
              .mapToInt(
                  operation ->
                      operation instanceof SettleOperation settle
                          ? settle.settle().receipts().size()
                          : 0)
              .sum();
      charged(commit.id(), size + RECEIPT_BYTES * receipts, () -> commit(commit));
    } else if (message instanceof PeerMessage.Receive receive
        && !receives.containsKey(receive.id())) {
      charged(receive.id(), size, () -> new Standing(receive, size).start());
    } else if (message instanceof PeerMessage.Amend amend) {
      Standing standing = receives.get(amend.id());
      return standing == null || standing.amend(amend.request(), size);
    } else if (message instanceof PeerMessage.Cancel cancel) {
      Optional.ofNullable(receives.get(cancel.id()))
          .ifPresent(standing -> standing.end(new PeerMessage.Empty(cancel.id())));
    } else {
      return false;
    }
    return true;
  }

  /** Ends the receives, once the connection has closed. Forwards may still be committed. */
  void close() {
    List.copyOf(receives.values())
        .forEach(standing -> standing.end(new PeerMessage.Empty(standing.asked.id())));
  }

  private void charged(long id, int size, Supplier<CompletableFuture<?>> request) {
    if (memory.isFull() || bytes > MAX_BYTES) {
      send(new PeerMessage.Declined(id, false, "it has too many requests waiting"));
      return;
    }
    long charge = (long) size + OVERHEAD;
    bytes += charge;
    memory.add(charge);
    Futures.whenDone(
        request.get(),
        () -> {
          bytes -= charge;
          memory.remove(charge);
        });
  }

  private CompletableFuture<?> commit(PeerMessage.Commit commit) {
    boolean writes = commit.forward().writes();
    CompletableFuture<PeerMessage.Reply> reply =
        Futures.either(
            find(commit.queue(), commit.forward().id().incarnation())
                .thenApply(queue -> shardOf(queue, commit.shard(), commit.lineage())),
            shard ->
                Futures.either(
                    shard.submitForward(commit.forward(), commit.linger()),
                    outcome ->
                        completedFuture(
                            new PeerMessage.Committed(
                                commit.id(), ShardNews.of(shard.state()), outcome)),
                    failure ->
                        completedFuture(
                            declined(
                                commit.id(),
                                writes && !(failure instanceof QueueNotFoundException),
                                failure))),
            failure -> completedFuture(declined(commit.id(), false, failure)));
    Futures.when(reply, this::send, bug -> send(declined(commit.id(), true, bug)));
    return reply;
  }

  private CompletableFuture<ServedQueue> find(QueueName name, long incarnation) {
    return Futures.attempt(
        () ->
            queues
                .find(name, incarnation)
                .thenApply(
                    queue -> {
                      if (queue.incarnation() != incarnation) {
                        throw new QueueNotFoundException(
                            "the queue has been deleted since it was opened");
                      }
                      return queue;
                    }));
  }

  private static Shard shardOf(ServedQueue queue, int index, long lineage) {
    if (index >= queue.shards().size() || queue.shards().get(index).lineage() != lineage) {
      throw otherLineage();
    }
    return queue.shards().get(index);
  }

  private static OkuriException otherLineage() {
    return new OkuriException(
        "one of the two nodes knows the queue from before it was salvaged, and needs a restart");
  }

  private static PeerMessage.Declined declined(long id, boolean unknown, RuntimeException failure) {
    String reason = String.valueOf(failure.getMessage());
    return new PeerMessage.Declined(
        id, unknown, reason.substring(0, Math.min(reason.length(), MAX_REASON)));
  }

  private void send(PeerMessage.Reply reply) {
    connection.send(PeerCodec.encode(reply));
  }

  /** A receive that has not been answered. */
  private final class Standing implements GrantRelay {
    private final PeerMessage.Receive asked;
    private final CompletableFuture<Void> ended = new CompletableFuture<>();
    private final int size;
    private ClaimRequest request;
    private CompletableFuture<?> waiting = Futures.done();

    Standing(PeerMessage.Receive asked, int size) {
      this.asked = asked;
      this.request = asked.request();
      this.size = size;
    }

    CompletableFuture<?> start() {
      receives.put(asked.id(), this);
      Futures.when(
          find(asked.queue(), asked.incarnation()).thenCompose(this::receiveFrom),
          over -> end(new PeerMessage.Empty(asked.id())),
          failure ->
              end(declined(asked.id(), failure instanceof UnknownOutcomeException, failure)));
      return ended;
    }

    /** One that has outgrown what it was charged for is left as it was. */
    boolean amend(ClaimRequest amended, int amendedSize) {
      boolean valid = amended.remote().size() == request.remote().size();
      request = valid && amendedSize <= size + OVERHEAD / 2 ? amended : request;
      return valid;
    }

    @Override
    public CompletableFuture<Void> relay(ShardConsumer from, List<ClaimGrant> grants) {
      CompletableFuture<PeerMessage.Granted> granted = from.describe(asked.id(), grants);
      grantsSent =
          grantsSent
              .thenCompose(earlier -> granted)
              .thenAccept(
                  reply -> {
                    if (ended.isDone()) {
                      from.abandon(grants);
                    } else {
                      // A node that is slow to read gets no records, and so cannot make replies
                      // pile up.
                      end(connection.isBackedUp() ? reply.withRecords(List.of()) : reply);
                    }
                  });
      return grantsSent;
    }

    void end(PeerMessage.Reply reply) {
      if (receives.remove(asked.id(), this)) {
        ended.complete(null);
        send(reply);
        waiting.cancel(false);
      }
    }

    private CompletableFuture<Void> receiveFrom(ServedQueue queue) {
      if (!queue.shards().stream().map(Shard::lineage).toList().equals(asked.lineages())) {
        throw otherLineage();
      }
      if (!ended.isDone()) {
        waiting = queue.receiveFor(() -> request, asked.waitTime(), this);
      }
      return waiting.thenAccept(over -> {});
    }
  }
}
