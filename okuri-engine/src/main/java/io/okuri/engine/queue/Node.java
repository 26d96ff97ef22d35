package io.okuri.engine.queue;

import static java.util.concurrent.CompletableFuture.completedFuture;
import static java.util.concurrent.CompletableFuture.failedFuture;

import io.okuri.Diagnosis;
import io.okuri.OkuriListener;
import io.okuri.OkuriOptions;
import io.okuri.QueueName;
import io.okuri.QueueNotFoundException;
import io.okuri.QueueOptions;
import io.okuri.QueueSettings;
import io.okuri.UnknownOutcomeException;
import io.okuri.engine.context.NodeContext;
import io.okuri.engine.doctor.StoreDoctor;
import io.okuri.engine.fleet.Membership;
import io.okuri.engine.lane.SizeLimits;
import io.okuri.engine.manifest.QueueDefinition;
import io.okuri.engine.manifest.SettingsRules;
import io.okuri.engine.move.MoveTarget;
import io.okuri.engine.port.DebugLog;
import io.okuri.engine.port.EventLoop;
import io.okuri.engine.port.Futures;
import io.okuri.engine.port.MonotonicTime;
import io.okuri.engine.port.Ports;
import io.okuri.engine.transport.PeerNetwork;
import java.time.Duration;
import java.util.ArrayList;
import java.util.HashMap;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.OptionalLong;
import java.util.concurrent.CompletableFuture;
import java.util.function.Supplier;
import org.jspecify.annotations.Nullable;

/** One participant in the queues of a store. Every method must be called on its loop. */
public final class Node implements MoveTarget.Directory {

  /**
   * Showing that a name has no objects takes two listings, which a health check must not pay each
   * time.
   */
  private static final Duration UNUSED_MEMORY = Duration.ofMinutes(1);

  private static final int MAX_UNUSED_NAMES = 256;

  private final NodeContext context;
  private final DefaultFormat defaultFormat;
  private final Map<QueueName, MonotonicTime> unusedUntil = new HashMap<>();
  private final Map<QueueName, QueueLifecycle> names = new LinkedHashMap<>();
  private final Map<QueueName, OpenQueue> open = new LinkedHashMap<>();

  private final Map<ManagedWorker, CompletableFuture<Void>> workers = new LinkedHashMap<>();
  private @Nullable CompletableFuture<Void> storeCheck;
  private final Map<QueueName, CompletableFuture<OpenQueue>> openingForPeers = new HashMap<>();
  private @Nullable Membership membership;
  private boolean stoppingWorkers;

  public Node(Ports ports, OkuriOptions options, SizeLimits limits, OkuriListener listener) {
    this(ports, options, limits, listener, DebugLog.NONE);
  }

  public Node(
      Ports ports, OkuriOptions options, SizeLimits limits, OkuriListener listener, DebugLog log) {
    this.context = NodeContext.of(ports, options, limits, listener, log);
    this.defaultFormat = new DefaultFormat(ports);
  }

  /** Gives the node a place in a fleet, which the caller starts before anything else. */
  public Membership join(PeerNetwork network) {
    membership = new Membership(context, network, this::openForPeers);
    return membership;
  }

  /** Starts something that a caller waits for, and that {@link #close} therefore waits for too. */
  public <T> CompletableFuture<T> call(Supplier<CompletableFuture<T>> operation) {
    if (context.pending().isClosing()) {
      return failedFuture(new IllegalStateException("the node is closed"));
    }
    CompletableFuture<T> result = Futures.attempt(operation);
    context.pending().add(result);
    return result;
  }

  /** Starts a worker, which {@link #close} will stop and wait for. */
  public CompletableFuture<Void> startWorker(ManagedWorker worker) {
    if (stoppingWorkers) {
      throw new IllegalStateException("the node is closed");
    }
    CompletableFuture<Void> stopped = worker.start();
    workers.put(worker, stopped);
    Futures.whenDone(stopped, () -> workers.remove(worker));
    return stopped;
  }

  public CompletableFuture<OpenQueue> open(QueueName name) {
    return openIfLive(name)
        .thenApply(
            queue ->
                queue.orElseThrow(
                    () -> new QueueNotFoundException("there is no queue named " + name)));
  }

  public CompletableFuture<OpenQueue> openOrCreate(QueueName name, QueueOptions options) {
    SettingsRules.of(name, options); // Bad options are refused before any request.

    QueueLifecycle shards = shardsOf(name);
    return shards
        .create(() -> checkStore().thenCompose(sound -> newSettings(name, options)))
        .thenApply(
            definition -> {
              SettingsRules.requireMet(name, options, definition.settings());
              return opened(shards, definition);
            });
  }

  @Override
  public CompletableFuture<MoveTarget> find(QueueName name) {
    return open(name).thenApply(queue -> queue);
  }

  @Override
  public CompletableFuture<Boolean> exists(QueueName name) {
    return new QueueCatalog(context.ports()).sizeOf(name).thenApply(OptionalLong::isPresent);
  }

  /** The store has been vetted already, by whoever created the source. */
  @Override
  public CompletableFuture<MoveTarget> findDeadLetterQueue(QueueName name, int format) {
    QueueOptions options = QueueOptions.none().withUnlimitedAttempts().withFormat(format);
    QueueLifecycle shards = shardsOf(name);
    return shards
        .create(() -> completedFuture(SettingsRules.of(name, options)))
        .thenApply(definition -> opened(shards, definition));
  }

  /** Drops what it knows of a queue whose manifests have been written anew. */
  public void forget(QueueName name) {
    names.remove(name);
    Optional.ofNullable(open.remove(name)).ifPresent(OpenQueue::close);
  }

  public CompletableFuture<List<QueueName>> list() {
    return new QueueCatalog(context.ports()).liveQueues();
  }

  public CompletableFuture<Diagnosis> doctor() {
    return StoreDoctor.examine(context.ports());
  }

  /** Stops the workers first, since their handlers may still make calls. */
  public CompletableFuture<Void> close() {
    stoppingWorkers = true;
    List<CompletableFuture<Void>> stopping = new ArrayList<>(workers.values());
    if (membership != null) {
      stopping.add(membership.resign());
    }
    List.copyOf(workers.keySet()).forEach(ManagedWorker::stop);
    return Futures.either(
        Futures.all(stopping), all -> finish(), reportedToTheirOwners -> finish());
  }

  /** Fails every call and worker at once, since the loop cannot go on. */
  public void abort(RuntimeException reason) {
    context.pending().abandon(reason);
    List.copyOf(workers.keySet()).forEach(worker -> worker.abort(reason));
  }

  public NodeContext context() {
    return context;
  }

  /** The settings of a queue that is about to be created, in the format that suits the store. */
  private CompletableFuture<QueueSettings> newSettings(QueueName name, QueueOptions options) {
    return SettingsRules.choosesFormat(name, options)
        ? completedFuture(SettingsRules.of(name, options))
        : defaultFormat
            .find(name)
            .thenApply(format -> SettingsRules.of(name, options.withFormat(format)));
  }

  DefaultFormat defaultFormat() {
    return defaultFormat;
  }

  CompletableFuture<Optional<OpenQueue>> openIfLive(QueueName name) {
    QueueLifecycle shards = shardsOf(name);
    unusedUntil.values().removeIf(context.loop()::hasPassed);
    return shards
        .find(unusedUntil.containsKey(name))
        .thenApply(
            definition -> {
              if (definition.phase() != QueueDefinition.Phase.LIVE) {
                if (unusedUntil.size() < MAX_UNUSED_NAMES) {
                  unusedUntil.putIfAbsent(name, context.loop().now().plus(UNUSED_MEMORY));
                }
                forgetIfDeleted(shards);
                return Optional.empty();
              }
              return Optional.of(opened(shards, definition));
            });
  }

  /** Finishes what was asked for, within the timeout, and fails whatever is left after that. */
  private CompletableFuture<Void> finish() {
    CompletableFuture<Void> finished = context.pending().close();
    open.values().forEach(OpenQueue::close);
    names.values().forEach(QueueLifecycle::close);
    EventLoop.Timer timeout =
        context
            .loop()
            .at(
                context.deadline(Duration.ofSeconds(2)),
                () ->
                    context
                        .pending()
                        .abandon(
                            new UnknownOutcomeException(
                                "the node was closed before the store answered", null)));
    return finished.thenRun(
        () -> {
          timeout.cancel();
          Optional.ofNullable(membership).ifPresent(Membership::leave);
        });
  }

  /** A whole fleet may ask at once, and shares one opening. */
  private CompletableFuture<OpenQueue> openForPeers(QueueName name, long incarnation) {
    OpenQueue known = open.get(name);
    if (known != null && known.incarnation() >= incarnation) {
      return completedFuture(known);
    }
    CompletableFuture<OpenQueue> opening = openingForPeers.get(name);
    if (opening == null) {
      opening = open(name);
      openingForPeers.put(name, opening);
      Futures.whenDone(opening, () -> openingForPeers.remove(name));
    }
    return opening;
  }

  /** Checks the store before this node's first creation of a queue. Only a pass is remembered. */
  private CompletableFuture<Void> checkStore() {
    if (storeCheck == null || storeCheck.isCompletedExceptionally()) {
      storeCheck = StoreDoctor.requireConditions(context.ports());
    }
    return storeCheck;
  }

  private QueueLifecycle shardsOf(QueueName name) {
    return names.computeIfAbsent(name, unseen -> new QueueLifecycle(context, name));
  }

  /** Names that were asked for in vain, or have been deleted, must not use up memory. */
  void forgetIfDeleted(QueueLifecycle shards) {
    if (shards.root().state().definition().phase() == QueueDefinition.Phase.DELETED
        && names.remove(shards.name(), shards)) {
      open.remove(shards.name());
    }
  }

  private OpenQueue opened(QueueLifecycle shards, QueueDefinition definition) {
    defaultFormat.saw(definition.settings().format());
    OpenQueue queue = open.get(shards.name());
    if (queue == null || queue.incarnation() < definition.incarnation()) {
      queue = new OpenQueue(this, shards, definition);
      names.put(shards.name(), shards);
      unusedUntil.remove(shards.name());
      open.put(shards.name(), queue);
    }
    return queue;
  }
}
