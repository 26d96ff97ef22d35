package io.okuri.engine.queue;

import static java.util.concurrent.CompletableFuture.completedFuture;
import static java.util.concurrent.CompletableFuture.failedFuture;

import io.okuri.QueueName;
import io.okuri.QueueOptions;
import io.okuri.QueueSettings;
import io.okuri.UnknownOutcomeException;
import io.okuri.engine.format.Keys;
import io.okuri.engine.model.Definition;
import io.okuri.engine.model.ShardState;
import io.okuri.engine.port.Futures;
import io.okuri.engine.shard.NodeContext;
import io.okuri.engine.shard.Shard;
import io.okuri.engine.transition.Lifecycle;
import java.util.List;
import java.util.Map;
import java.util.TreeMap;
import java.util.concurrent.CompletableFuture;
import java.util.function.Supplier;
import java.util.function.UnaryOperator;

/** The shards of one queue's name, and the changes that concern them all. */
final class Shards {
  private final NodeContext node;
  private final QueueName name;
  private final Map<Integer, Shard> shards = new TreeMap<>();

  Shards(NodeContext node, QueueName name) {
    this.node = node;
    this.name = name;
  }

  QueueName name() {
    return name;
  }

  Shard root() {
    return shard(0);
  }

  List<Shard> of(Definition definition) {
    return List.of(root());
  }

  void hurry() {
    shards.values().forEach(shard -> shard.committer().hurry());
  }

  /** Gives the live queue, first finishing a deletion or creating it as need be. */
  CompletableFuture<Definition> create(
      QueueOptions options, Supplier<CompletableFuture<Void>> vetStore) {
    return root()
        .current()
        .thenApply(ShardState::definition)
        .thenCompose(
            found ->
                found.phase() == Definition.Phase.LIVE
                    ? completedFuture(found)
                    : vetStore.get().thenCompose(sound -> create(options, found)));
  }

  CompletableFuture<Definition> configure(long incarnation, UnaryOperator<QueueSettings> change) {
    return root().committer().submit(Lifecycle.configure(incarnation, change));
  }

  CompletableFuture<Definition> delete(long incarnation) {
    return root()
        .committer()
        .submit(Lifecycle.beginDeleting(incarnation))
        .thenCompose(deleting -> Futures.recover(finishDeleting(deleting), this::halfDeleted));
  }

  /** Gives the root's definition, first finishing a deletion that another node left half done. */
  CompletableFuture<Definition> find() {
    return root()
        .current()
        .thenApply(ShardState::definition)
        .thenCompose(
            found ->
                found.phase() == Definition.Phase.DELETING
                    ? Futures.recover(finishDeleting(found), failure -> completedFuture(found))
                    : completedFuture(found));
  }

  private CompletableFuture<Definition> halfDeleted(RuntimeException failure) {
    return failedFuture(
        new UnknownOutcomeException(
            "the queue is gone, but objects of it may remain until its name is next used: "
                + failure.getMessage(),
            failure));
  }

  private CompletableFuture<Definition> create(QueueOptions options, Definition found) {
    return switch (found.phase()) {
      case LIVE -> completedFuture(found);
      case DELETING -> finishDeleting(found).thenCompose(next -> create(options, next));
      case DELETED ->
          root()
              .committer()
              .submit(Lifecycle.create(options))
              .thenCompose(next -> create(options, next));
    };
  }

  private CompletableFuture<Definition> finishDeleting(Definition deleting) {
    long incarnation = deleting.incarnation();
    return Futures.each(of(deleting), shard -> scrub(shard, incarnation))
        .thenCompose(swept -> root().committer().submit(Lifecycle.finishDeleting(incarnation)));
  }

  /** Leaves no message of an emptied shard in the bucket: in no slot, and in no upload. */
  private CompletableFuture<Long> scrub(Shard shard, long incarnation) {
    int slots = shard.ring().head().orElseThrow().history().ringSize();
    CompletableFuture<?> scrubbed = Futures.done();
    for (int i = 0; i < Math.max(1, slots - 1); i++) {
      scrubbed =
          scrubbed.thenCompose(last -> shard.committer().submit(Lifecycle.scrub(incarnation)));
    }
    return scrubbed.thenCompose(last -> shard.collector().sweep());
  }

  private Shard shard(int index) {
    return shards.computeIfAbsent(index, unseen -> new Shard(node, new Keys(name, index)));
  }
}
