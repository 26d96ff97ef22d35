package io.okuri.engine.queue;

import static java.util.concurrent.CompletableFuture.completedFuture;
import static java.util.concurrent.CompletableFuture.failedFuture;

import io.okuri.QueueName;
import io.okuri.QueueSettings;
import io.okuri.UnknownOutcomeException;
import io.okuri.engine.context.BackgroundWork;
import io.okuri.engine.context.NodeContext;
import io.okuri.engine.format.ShardKeys;
import io.okuri.engine.manifest.ManifestState;
import io.okuri.engine.manifest.QueueDefinition;
import io.okuri.engine.port.CoalescingTimer;
import io.okuri.engine.port.Futures;
import io.okuri.engine.port.RetryingStore;
import io.okuri.engine.shard.Shard;
import io.okuri.engine.storage.ManifestStore;
import io.okuri.engine.transition.LifecycleTransitions;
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
final class QueueLifecycle {
  /** How long the node that began a change is given to finish it. */
  private static final Duration HEAD_START = Duration.ofSeconds(5);

  private final NodeContext node;
  private final QueueName name;
  private final Map<Integer, Shard> shards = new TreeMap<>();
  private final Set<Integer> foundWhole = new HashSet<>();
  private final CoalescingTimer overdue;

  QueueLifecycle(NodeContext node, QueueName name) {
    this.node = node;
    this.name = name;
    this.overdue =
        new CoalescingTimer(
            node.loop(),
            () -> new BackgroundWork(node, name).run(current().thenCompose(this::finish)));
  }

  QueueName name() {
    return name;
  }

  Shard root() {
    return shard(0);
  }

  List<Shard> of(QueueDefinition definition) {
    return IntStream.range(0, definition.settings().shards()).mapToObj(this::shard).toList();
  }

  /** Every shard that has a manifest, whichever incarnation it was made for. */
  CompletableFuture<List<Shard>> everUsed() {
    Set<Integer> found = new TreeSet<>();
    return new RetryingStore(node.ports())
        .list(
            ShardKeys.manifestsOf(name),
            keys -> {
              keys.forEach(
                  key -> ShardKeys.ownerOf(name, key).ifPresent(owner -> found.add(owner.shard())));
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
  CompletableFuture<QueueDefinition> find(boolean latelyUnused) {
    return root()
        .current()
        .thenCompose(
            read ->
                latelyUnused && root().head().isEmpty() ? completedFuture(read) : checked(root()))
        .thenApply(ManifestState::definition)
        .thenCompose(
            found ->
                found.phase() == QueueDefinition.Phase.DELETING
                    ? Futures.recover(finishDeleting(found), failure -> completedFuture(found))
                    : load(found));
  }

  /** Gives the live queue, first finishing a deletion or creating it as need be. */
  CompletableFuture<QueueDefinition> create(
      Supplier<CompletableFuture<QueueSettings>> newSettings) {
    return current()
        .thenCompose(
            found ->
                found.phase() == QueueDefinition.Phase.LIVE
                    ? load(found)
                    : newSettings.get().thenCompose(settings -> create(settings, found)));
  }

  CompletableFuture<QueueDefinition> configure(
      long incarnation, UnaryOperator<QueueSettings> change) {
    return root()
        .submit(LifecycleTransitions.configure(incarnation, change))
        .thenCompose(
            changed -> halfDone(spread(changed), "the change may not have reached every shard"));
  }

  CompletableFuture<QueueDefinition> delete(long incarnation) {
    return root()
        .submit(LifecycleTransitions.beginDeleting(incarnation))
        .thenCompose(
            deleting ->
                halfDone(
                    finishDeleting(deleting), "the queue is gone, but objects of it may remain"));
  }

  /** Has a change that the known root shows finished, if its own node does not finish it. */
  void review() {
    QueueDefinition known = root().state().definition();
    if (known.spreading() || known.phase() == QueueDefinition.Phase.DELETING) {
      overdue.runBy(node.loop().now().plus(HEAD_START));
    } else {
      overdue.cancel();
    }
  }

  private CompletableFuture<QueueDefinition> current() {
    return whole(root()).thenApply(ManifestState::definition);
  }

  /** The state that the bucket has now, unless a manifest of the shard is lost. */
  private CompletableFuture<ManifestState> whole(Shard shard) {
    return shard.current().thenCompose(read -> checked(shard));
  }

  private CompletableFuture<ManifestState> checked(Shard shard) {
    int index = shard.keys().shard();
    return (foundWhole.contains(index) ? Futures.done() : shard.requireNoLostManifest())
        .thenApply(
            passed -> {
              shard.head().ifPresent(head -> foundWhole.add(index));
              return shard.state();
            });
  }

  /** A root that has finished spreading has seen a manifest in every shard. */
  private CompletableFuture<Void> load(Shard shard, QueueDefinition root) {
    return whole(shard)
        .thenAccept(
            state -> {
              if (!root.spreading() && shard.head().isEmpty()) {
                throw ManifestStore.missing(shard.keys(), 0);
              }
            });
  }

  private CompletableFuture<QueueDefinition> create(QueueSettings settings, QueueDefinition found) {
    return switch (found.phase()) {
      case LIVE -> halfDone(load(found), "the queue exists, but may not have all its shards");
      case DELETING -> finishDeleting(found).thenCompose(next -> create(settings, next));
      case DELETED ->
          root()
              .submit(LifecycleTransitions.create(settings))
              .thenCompose(next -> create(settings, next));
    };
  }

  /** Reads the other shards of a live queue, so that none is judged by an earlier queue's state. */
  private CompletableFuture<QueueDefinition> load(QueueDefinition root) {
    return root.phase() == QueueDefinition.Phase.LIVE
        ? Futures.each(others(root), shard -> load(shard, root)).thenCompose(read -> spread(root))
        : completedFuture(root);
  }

  private CompletableFuture<QueueDefinition> finish(QueueDefinition root) {
    return root.phase() == QueueDefinition.Phase.DELETING ? finishDeleting(root) : spread(root);
  }

  private CompletableFuture<QueueDefinition> spread(QueueDefinition root) {
    if (!root.spreading()) {
      return completedFuture(root);
    }
    return adopt(root)
        .thenCompose(
            adopted -> root().submit(LifecycleTransitions.finishSpreading(root.revision())))
        .thenApply(latest -> root);
  }

  /** Absent shards get a tombstone too, or a node that stalled while creating them still could. */
  private CompletableFuture<QueueDefinition> finishDeleting(QueueDefinition deleting) {
    long incarnation = deleting.incarnation();
    return adopt(deleting)
        .thenCompose(adopted -> Futures.each(of(deleting), shard -> scrub(shard, incarnation)))
        .thenCompose(swept -> root().submit(LifecycleTransitions.finishDeleting(incarnation)));
  }

  private CompletableFuture<List<QueueDefinition>> adopt(QueueDefinition root) {
    return Futures.each(others(root), shard -> shard.submit(LifecycleTransitions.adopt(root)));
  }

  /** Leaves no message of an emptied shard in the bucket: in no slot, and in no upload. */
  private CompletableFuture<Long> scrub(Shard shard, long incarnation) {
    int slots = shard.head().orElseThrow().history().ringSize();
    CompletableFuture<?> scrubbed = Futures.done();
    for (int i = 0; i < Math.max(1, slots - 1); i++) {
      scrubbed =
          scrubbed.thenCompose(last -> shard.submit(LifecycleTransitions.scrub(incarnation)));
    }
    return scrubbed.thenCompose(last -> shard.sweep());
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

  private List<Shard> others(QueueDefinition definition) {
    return of(definition).subList(1, definition.settings().shards());
  }

  private Shard shard(int index) {
    return shards.computeIfAbsent(index, unseen -> new Shard(node, new ShardKeys(name, index)));
  }
}
