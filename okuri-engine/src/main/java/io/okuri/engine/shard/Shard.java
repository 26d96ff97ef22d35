package io.okuri.engine.shard;

import static io.okuri.engine.value.Comparables.max;
import static io.okuri.engine.value.Comparables.min;
import static java.util.concurrent.CompletableFuture.completedFuture;

import io.okuri.MessageFilter;
import io.okuri.engine.browse.MessageBrowser;
import io.okuri.engine.browse.ShardAudit;
import io.okuri.engine.commit.Forwarder;
import io.okuri.engine.commit.GroupCommitter;
import io.okuri.engine.commit.ShardContext;
import io.okuri.engine.commit.ShardUplink;
import io.okuri.engine.context.BackgroundWork;
import io.okuri.engine.context.NodeContext;
import io.okuri.engine.context.Uplink;
import io.okuri.engine.format.ShardKeys;
import io.okuri.engine.hold.CancelMarks;
import io.okuri.engine.hold.Hold;
import io.okuri.engine.maintenance.GarbageCollector;
import io.okuri.engine.maintenance.MaintenanceScheduler;
import io.okuri.engine.manifest.Manifest;
import io.okuri.engine.manifest.ManifestState;
import io.okuri.engine.manifest.QueueDefinition;
import io.okuri.engine.port.Futures;
import io.okuri.engine.port.MonotonicTime;
import io.okuri.engine.port.RetryingStore;
import io.okuri.engine.read.LoadedObjectReader;
import io.okuri.engine.read.UnreadableMessages;
import io.okuri.engine.receive.ReceiveScheduler;
import io.okuri.engine.receive.ShardConsumer;
import io.okuri.engine.receive.ShardPoller;
import io.okuri.engine.send.ShardProducer;
import io.okuri.engine.storage.LeaseFile;
import io.okuri.engine.storage.LostManifestCheck;
import io.okuri.engine.storage.ManifestStore;
import io.okuri.engine.storage.ShardObjects;
import io.okuri.engine.transition.DueWork;
import io.okuri.engine.transition.Transition;
import io.okuri.engine.value.Bytes;
import io.okuri.engine.value.ObjectId;
import io.okuri.engine.value.Positions;
import io.okuri.engine.wire.Forward;
import java.time.Duration;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.Set;
import java.util.concurrent.CompletableFuture;
import java.util.function.BiFunction;
import java.util.function.Supplier;

/**
 * One shard of a queue's name, as the rest of a node uses it. It builds the shard's parts and gives
 * each only the others that it needs. It outlives incarnations, as the manifest does.
 */
public final class Shard {
  /** How old a coordinator's knowledge may be when a busy worker asks for news. */
  private static final Duration NEWS_AGE = Duration.ofMillis(400);

  private final NodeContext node;
  private final BackgroundWork background;
  private final ManifestStore manifests;
  private final ShardObjects objects;
  private final GroupCommitter committer;
  private final ShardUplink uplink;
  private final Forwarder forwarder;
  private final ShardContext context;
  private final MaintenanceScheduler maintenance;
  private final GarbageCollector collector;
  private Runnable onActivity = () -> {};
  private CompletableFuture<Void> polling = Futures.done();
  private CompletableFuture<Boolean> dueWork = completedFuture(false);

  public Shard(NodeContext node, ShardKeys keys) {
    this.node = node;
    this.background = new BackgroundWork(node, keys.queue());
    this.manifests = new ManifestStore(node.ports(), keys);
    this.objects =
        new ShardObjects(
            node.ports(),
            keys,
            manifests,
            node.cache(),
            node.uploads(),
            node.downloads(),
            background::report);
    this.committer =
        new GroupCommitter(node, manifests, objects, this::committed, this::foundNoRoom);
    this.uplink = new ShardUplink(node, manifests, committer.id());
    this.forwarder = new Forwarder(node, manifests, committer, uplink);
    this.context =
        new ShardContext(node, manifests, objects, committer, uplink, forwarder, background);
    this.maintenance = new MaintenanceScheduler(context);
    this.collector = new GarbageCollector(context);
  }

  public ShardKeys keys() {
    return manifests.keys();
  }

  /** The newest manifest that this node has seen. */
  public Optional<Manifest> head() {
    return manifests.head();
  }

  /** The state in the newest manifest that this node has seen. */
  public ManifestState state() {
    return manifests.state();
  }

  /** The state that the bucket has now. */
  public CompletableFuture<ManifestState> current() {
    return manifests.current();
  }

  /** As {@link #current()}, failing if that incarnation of the queue has been deleted. */
  public CompletableFuture<ManifestState> current(long incarnation) {
    return current()
        .thenApply(
            state -> {
              state.definition().requireLive(incarnation);
              return state;
            });
  }

  /** Follows a read of {@link #current()}. See {@link LostManifestCheck}. */
  public CompletableFuture<Void> requireNoLostManifest() {
    return LostManifestCheck.of(new RetryingStore(node.ports()), manifests);
  }

  /** See {@link ShardObjects#query}. */
  public <R> CompletableFuture<R> query(BiFunction<ManifestState, LoadedObjectReader, R> query) {
    return objects.query(query);
  }

  /** Runs a task after each read or commit of the manifest, until it is unwatched. */
  public void watch(Runnable watcher) {
    manifests.watch(watcher);
  }

  public void unwatch(Runnable watcher) {
    manifests.unwatch(watcher);
  }

  /** Commits a transition, together with whatever else is waiting. */
  public <R> CompletableFuture<R> submit(Transition<R> transition) {
    return committer.submit(transition);
  }

  /** Decides another node's forward, together with whatever else is waiting. */
  public CompletableFuture<Optional<Bytes>> submitForward(Forward forward, Duration linger) {
    if (forward.writes()) {
      return committer.submitForward(forward, min(linger, Forwarder.COORDINATOR_LINGER));
    }
    // If the read for news fails, the node must hear that, and read for itself.
    boolean stale = !linger.isZero() && node.loop().hasPassed(manifests.confirmedAt().plus(linger));
    return (stale || hasDueWork() ? poll() : Futures.done()).thenApply(polled -> Optional.empty());
  }

  /** When the read or commit began that last showed {@link #state} to be the newest. */
  public MonotonicTime confirmedAt() {
    return manifests.confirmedAt();
  }

  /** See {@link Forwarder#knownAt}. */
  public MonotonicTime knownAt() {
    return uplink.knownAt();
  }

  /** Finds out how the shard stands, for a worker that is too busy to have a receive open. */
  public CompletableFuture<Void> catchUp() {
    return uplink.route() == Uplink.Route.CONNECTED ? uplink.hearNews(NEWS_AGE) : poll();
  }

  /** The marks that this node has read or heard of. */
  public CancelMarks cancelled() {
    return uplink.cancelled();
  }

  /** Reads the manifest, and does the upkeep that a claim would. */
  private CompletableFuture<Void> poll() {
    if (polling.isDone()) {
      polling = manifests.refresh().thenRun(this::doDueWork);
    }
    return polling;
  }

  private void doDueWork() {
    if (dueWork.isDone() && hasDueWork()) {
      dueWork = submit(DueWork::apply);
      background.run(dueWork);
    }
  }

  /** By the manifest that this node knows, which may be old. */
  public boolean hasDueWork() {
    return DueWork.isDue(state(), node.ports().now());
  }

  /** See {@link ManifestStore#lineage}. */
  public long lineage() {
    return manifests.lineage();
  }

  /** Ends the linger of all that waits for a commit. */
  public void hurry() {
    forwarder.hurry();
  }

  /** See {@link GroupCommitter#rideWait}. A coordinator's next commit is never far off. */
  public Duration rideWait() {
    Duration linger = node.options().linger();
    return uplink.route() == Uplink.Route.CONNECTED
        ? max(linger, min(linger.multipliedBy(2), Forwarder.COORDINATOR_LINGER))
        : committer.turns().rideWait(state().settings().keep().isPresent());
  }

  /** What this node is called in the shard's manifest. */
  public long writerId() {
    return committer.id();
  }

  /** See {@link ShardObjects#avoid}. */
  public void avoid(UnreadableMessages damaged) {
    objects.avoid(damaged);
  }

  /** See {@link ShardObjects#unreadable}. */
  public Map<Long, Positions> unreadable() {
    return objects.unreadable();
  }

  public LeaseFile lease(ObjectId lease) {
    return objects.lease(lease);
  }

  public CompletableFuture<Void> delete(List<ObjectId> unwanted) {
    return objects.delete(unwanted);
  }

  /** See {@link GarbageCollector#collectNow}. */
  public CompletableFuture<Long> collectNow() {
    return collector.collectNow();
  }

  /** See {@link GarbageCollector#sweep}. */
  public CompletableFuture<Long> sweep() {
    return collector.sweep();
  }

  /** See {@link Append.Batch} for {@code timed}. */
  public ShardProducer newProducer(QueueDefinition definition, boolean timed) {
    return new ShardProducer(context, definition, timed, maintenance::noteBulkSend);
  }

  public ShardConsumer newConsumer(
      QueueDefinition definition, Supplier<CompletableFuture<Void>> finishMoves) {
    return new ShardConsumer(context, definition, finishMoves);
  }

  public ShardPoller newPoller(ShardConsumer consumer, ReceiveScheduler scheduler) {
    return new ShardPoller(context, consumer, scheduler, () -> onActivity.run());
  }

  /** See {@link MessageBrowser#MessageBrowser}. */
  public MessageBrowser newBrowser(MessageFilter filter, Set<Hold> also, boolean inOrder) {
    return new MessageBrowser(node, state(), objects, filter, also, inOrder);
  }

  public MessageBrowser newBrowser(MessageFilter filter) {
    return newBrowser(filter, Set.of(), /* inOrder= */ false);
  }

  public ShardAudit newAudit() {
    return new ShardAudit(node, manifests, objects);
  }

  /**
   * Sets the one task that finishes what other nodes have left. It runs whenever this node writes
   * or receives.
   */
  public void onActivity(Runnable task) {
    onActivity = task;
  }

  /** Ends all lingering, and starts the last maintenance. */
  public void close() {
    forwarder.hurry();
    maintenance.close();
  }

  /** The commit is durable, so a failure of what follows from it is not its callers'. */
  private void committed(List<ObjectId> dropped, boolean forCallers) {
    try {
      if (!dropped.isEmpty()) {
        background.run(objects.delete(dropped));
      }
      maintenance.review(forCallers);
      collector.committed();
      onActivity.run();
    } catch (RuntimeException | Error e) {
      background.report(Futures.unwrap(e));
    }
  }

  private void foundNoRoom() {
    maintenance.review(true);
    onActivity.run();
  }
}
