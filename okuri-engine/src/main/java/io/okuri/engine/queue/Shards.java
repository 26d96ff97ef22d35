package io.okuri.engine.queue;

import static java.util.concurrent.CompletableFuture.completedFuture;
import static java.util.concurrent.CompletableFuture.failedFuture;

import io.okuri.QueueName;
import io.okuri.QueueSettings;
import io.okuri.UnknownOutcomeException;
import io.okuri.engine.format.Keys;
import io.okuri.engine.model.Definition;
import io.okuri.engine.model.ShardState;
import io.okuri.engine.port.Alarm;
import io.okuri.engine.port.Bucket;
import io.okuri.engine.port.Futures;
import io.okuri.engine.shard.NodeContext;
import io.okuri.engine.shard.Shard;
import io.okuri.engine.storage.LostManifestCheck;
import io.okuri.engine.storage.Ring;
import io.okuri.engine.transition.Lifecycle;
import java.time.Duration;
import java.util.HashSet;
import java.util.List;
import java.util.Map;
import java.util.Set;
import java.util.TreeMap;
import java.util.TreeSet;
import java.util.concurrent.CompletableFuture;
import java.util.function.Supplier;
import java.util.function.UnaryOperator;
import java.util.stream.IntStream;

/**
 * The shards of one queue's name, and the changes that concern them all. A change starts in the
 * root, shard 0, and spreads. Any node finishes one that was left half done.
 */
final class Shards {
  /** How long the node that began a change is given to finish it. */
  private static final Duration HEAD_START = Duration.ofSeconds(5);

  private final NodeContext node;
  private final QueueName name;
  private final Map<Integer, Shard> shards = new TreeMap<>();
  private final Set<Integer> foundWhole = new HashSet<>();
  private final Alarm overdue;

  Shards(NodeContext node, QueueName name) {
    this.node = node;
    this.name = name;
    this.overdue =
        new Alarm(node.loop(), () -> root().inBackground(current().thenCompose(this::finish)));
  }

  QueueName name() {
    return name;
  }

  Shard root() {
    return shard(0);
  }

  List<Shard> of(Definition definition) {
    return IntStream.range(0, definition.settings().shards()).mapToObj(this::shard).toList();
  }

  /** Every shard that has a manifest, whichever incarnation it was made for. */
  CompletableFuture<List<Shard>> everUsed() {
    Set<Integer> found = new TreeSet<>();
    return new Bucket(node.ports())
        .list(
            Keys.manifestsOf(name),
            keys -> {
              keys.forEach(
                  key -> Keys.ownerOf(name, key).ifPresent(owner -> found.add(owner.shard())));
              return Futures.done();
            })
        .thenCompose(
            listed ->
                Futures.each(found, index -> whole(shard(index)).thenApply(state -> shard(index))));
  }

  void close() {
    shards.values().forEach(Shard::close);
  }

  /**
   * Gives the root's definition, having finished any change that was under way.
   *
   * @param latelyUnused whether to take an absent root for a name that was never used, unchecked
   */
  CompletableFuture<Definition> find(boolean latelyUnused) {
    return root()
        .current()
        .thenCompose(
            read ->
                latelyUnused && root().ring().head().isEmpty()
                    ? completedFuture(read)
                    : checked(root()))
        .thenApply(ShardState::definition)
        .thenCompose(
            found ->
                found.phase() == Definition.Phase.DELETING
                    ? Futures.recover(finishDeleting(found), failure -> completedFuture(found))
                    : load(found));
  }

  /** Gives the live queue, first finishing a deletion or creating it as need be. */
  CompletableFuture<Definition> create(
      QueueSettings settings, Supplier<CompletableFuture<Void>> vetStore) {
    return current()
        .thenCompose(
            found ->
                found.phase() == Definition.Phase.LIVE
                    ? load(found)
                    : vetStore.get().thenCompose(sound -> create(settings, found)));
  }

  CompletableFuture<Definition> configure(long incarnation, UnaryOperator<QueueSettings> change) {
    return root()
        .committer()
        .submit(Lifecycle.configure(incarnation, change))
        .thenCompose(
            changed -> halfDone(spread(changed), "the change may not have reached every shard"));
  }

  CompletableFuture<Definition> delete(long incarnation) {
    return root()
        .committer()
        .submit(Lifecycle.beginDeleting(incarnation))
        .thenCompose(
            deleting ->
                halfDone(
                    finishDeleting(deleting), "the queue is gone, but objects of it may remain"));
  }

  /** Has a change that the known root shows finished, if its own node does not finish it. */
  void review() {
    Definition known = root().ring().state().definition();
    if (known.spreading() || known.phase() == Definition.Phase.DELETING) {
      overdue.ringBy(node.loop().now().plus(HEAD_START));
    } else {
      overdue.cancel();
    }
  }

  private CompletableFuture<Definition> current() {
    return whole(root()).thenApply(ShardState::definition);
  }

  /** The state that the bucket has now, unless a manifest of the shard is lost. */
  private CompletableFuture<ShardState> whole(Shard shard) {
    return shard.current().thenCompose(read -> checked(shard));
  }

  private CompletableFuture<ShardState> checked(Shard shard) {
    int index = shard.keys().shard();
    return (foundWhole.contains(index)
            ? Futures.done()
            : LostManifestCheck.of(new Bucket(node.ports()), shard.ring()))
        .thenApply(
            passed -> {
              shard.ring().head().ifPresent(head -> foundWhole.add(index));
              return shard.ring().state();
            });
  }

  /** A root that has finished spreading has seen a manifest in every shard. */
  private CompletableFuture<Void> load(Shard shard, Definition root) {
    return whole(shard)
        .thenAccept(
            state -> {
              if (!root.spreading() && shard.ring().head().isEmpty()) {
                throw Ring.missing(shard.keys(), 0);
              }
            });
  }

  private CompletableFuture<Definition> create(QueueSettings settings, Definition found) {
    return switch (found.phase()) {
      case LIVE -> halfDone(load(found), "the queue exists, but may not have all its shards");
      case DELETING -> finishDeleting(found).thenCompose(next -> create(settings, next));
      case DELETED ->
          root()
              .committer()
              .submit(Lifecycle.create(settings))
              .thenCompose(next -> create(settings, next));
    };
  }

  /** Reads the other shards of a live queue, so that none is judged by an earlier queue's state. */
  private CompletableFuture<Definition> load(Definition root) {
    return root.phase() == Definition.Phase.LIVE
        ? Futures.each(others(root), shard -> load(shard, root)).thenCompose(read -> spread(root))
        : completedFuture(root);
  }

  private CompletableFuture<Definition> finish(Definition root) {
    return root.phase() == Definition.Phase.DELETING ? finishDeleting(root) : spread(root);
  }

  private CompletableFuture<Definition> spread(Definition root) {
    if (!root.spreading()) {
      return completedFuture(root);
    }
    return adopt(root)
        .thenCompose(
            adopted -> root().committer().submit(Lifecycle.finishSpreading(root.revision())))
        .thenApply(latest -> root);
  }

  /** Absent shards get a tombstone too, or a node that stalled while creating them still could. */
  private CompletableFuture<Definition> finishDeleting(Definition deleting) {
    long incarnation = deleting.incarnation();
    return adopt(deleting)
        .thenCompose(adopted -> Futures.each(of(deleting), shard -> scrub(shard, incarnation)))
        .thenCompose(swept -> root().committer().submit(Lifecycle.finishDeleting(incarnation)));
  }

  private CompletableFuture<List<Definition>> adopt(Definition root) {
    return Futures.each(others(root), shard -> shard.committer().submit(Lifecycle.adopt(root)));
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

  /** The root has changed, so a failure after that cannot say that nothing did. */
  private static <T> CompletableFuture<T> halfDone(CompletableFuture<T> rest, String state) {
    return Futures.recover(
        rest,
        failure ->
            failedFuture(
                new UnknownOutcomeException(
                    state + " until its name is next opened: " + failure.getMessage(), failure)));
  }

  private List<Shard> others(Definition definition) {
    return of(definition).subList(1, definition.settings().shards());
  }

  private Shard shard(int index) {
    return shards.computeIfAbsent(index, unseen -> new Shard(node, new Keys(name, index)));
  }
}
