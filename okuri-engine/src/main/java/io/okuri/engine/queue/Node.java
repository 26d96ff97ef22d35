package io.okuri.engine.queue;

import static java.util.concurrent.CompletableFuture.failedFuture;

import io.okuri.Diagnosis;
import io.okuri.OkuriListener;
import io.okuri.OkuriOptions;
import io.okuri.QueueName;
import io.okuri.QueueNotFoundException;
import io.okuri.QueueOptions;
import io.okuri.QueueSettings;
import io.okuri.UnknownOutcomeException;
import io.okuri.engine.doctor.Doctor;
import io.okuri.engine.model.Definition;
import io.okuri.engine.model.Limits;
import io.okuri.engine.model.Settings;
import io.okuri.engine.move.Target;
import io.okuri.engine.port.Futures;
import io.okuri.engine.port.Loop;
import io.okuri.engine.port.Moment;
import io.okuri.engine.port.Ports;
import io.okuri.engine.shard.NodeContext;
import java.time.Duration;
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
public final class Node implements Target.Directory {

  /**
   * Showing that a name has no objects takes two listings, which a health check must not pay each
   * time.
   */
  private static final Duration UNUSED_MEMORY = Duration.ofMinutes(1);

  private static final int MAX_UNUSED_NAMES = 256;

  private final NodeContext context;
  private final Map<QueueName, Moment> unusedUntil = new HashMap<>();
  private final Map<QueueName, Shards> names = new LinkedHashMap<>();
  private final Map<QueueName, OpenQueue> open = new LinkedHashMap<>();

  private final Map<Stoppable, CompletableFuture<Void>> workers = new LinkedHashMap<>();
  private @Nullable CompletableFuture<Void> vetting;
  private boolean dismissing;

  public Node(Ports ports, OkuriOptions options, Limits limits, OkuriListener listener) {
    this.context = NodeContext.of(ports, options, limits, listener);
  }

  /** Starts something that a caller waits for, and that {@link #close} therefore waits for too. */
  public <T> CompletableFuture<T> call(Supplier<CompletableFuture<T>> operation) {
    if (context.errands().isClosing()) {
      return failedFuture(new IllegalStateException("the node is closed"));
    }
    CompletableFuture<T> result = Futures.attempt(operation);
    context.errands().add(result);
    return result;
  }

  /** Starts a worker, which {@link #close} will stop and wait for. */
  public CompletableFuture<Void> employ(Stoppable worker) {
    if (dismissing) {
      throw new IllegalStateException("the node is closed");
    }
    CompletableFuture<Void> stopped = worker.start();
    workers.put(worker, stopped);
    Futures.whenOver(stopped, () -> workers.remove(worker));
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
    QueueSettings settings = Settings.of(name, options);
    Shards shards = shardsOf(name);
    return shards
        .create(settings, this::vetStore)
        .thenApply(
            definition -> {
              Settings.requireMet(name, options, definition.settings());
              return opened(shards, definition);
            });
  }

  @Override
  public CompletableFuture<Target> find(QueueName name) {
    return open(name).thenApply(queue -> queue);
  }

  @Override
  public CompletableFuture<Boolean> exists(QueueName name) {
    return new Catalog(context.ports()).sizeOf(name).thenApply(OptionalLong::isPresent);
  }

  /** The store has been vetted already, by whoever created the source. */
  @Override
  public CompletableFuture<Target> findDeadLetterQueue(QueueName name) {
    Shards shards = shardsOf(name);
    return shards
        .create(Settings.of(name, QueueOptions.none().withUnlimitedAttempts()), Futures::done)
        .thenApply(definition -> opened(shards, definition));
  }

  /** Drops what it knows of a queue whose manifests have been written anew. */
  public void forget(QueueName name) {
    names.remove(name);
    Optional.ofNullable(open.remove(name)).ifPresent(OpenQueue::close);
  }

  public CompletableFuture<List<QueueName>> list() {
    return new Catalog(context.ports()).liveQueues();
  }

  public CompletableFuture<Diagnosis> doctor() {
    return Doctor.examine(context.ports());
  }

  /** Stops the workers first, since their handlers may still make calls. */
  public CompletableFuture<Void> close() {
    dismissing = true;
    List<CompletableFuture<Void>> stopping = List.copyOf(workers.values());
    List.copyOf(workers.keySet()).forEach(Stoppable::stop);
    return Futures.either(
        Futures.all(stopping), all -> finish(), reportedToTheirOwners -> finish());
  }

  /** Fails every call and worker at once, since the loop cannot go on. */
  public void abort(RuntimeException reason) {
    context.errands().abandon(reason);
    List.copyOf(workers.keySet()).forEach(worker -> worker.abort(reason));
  }

  public NodeContext context() {
    return context;
  }

  CompletableFuture<Optional<OpenQueue>> openIfLive(QueueName name) {
    Shards shards = shardsOf(name);
    unusedUntil.values().removeIf(context.loop()::hasPassed);
    return shards
        .find(unusedUntil.containsKey(name))
        .thenApply(
            definition -> {
              if (definition.phase() != Definition.Phase.LIVE) {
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
    CompletableFuture<Void> finished = context.errands().close();
    open.values().forEach(OpenQueue::close);
    names.values().forEach(Shards::close);
    Loop.Timer patience =
        context
            .loop()
            .at(
                context.deadline(Duration.ofSeconds(2)),
                () ->
                    context
                        .errands()
                        .abandon(
                            new UnknownOutcomeException(
                                "the node was closed before the store answered", null)));
    return finished.thenRun(patience::cancel);
  }

  /** Checks the store before this node's first creation of a queue. Only a pass is remembered. */
  private CompletableFuture<Void> vetStore() {
    if (vetting == null || vetting.isCompletedExceptionally()) {
      vetting = Doctor.requireConditions(context.ports());
    }
    return vetting;
  }

  private Shards shardsOf(QueueName name) {
    return names.computeIfAbsent(name, unseen -> new Shards(context, name));
  }

  /** Names that were asked for in vain, or have been deleted, must not use up memory. */
  void forgetIfDeleted(Shards shards) {
    if (shards.root().ring().state().definition().phase() == Definition.Phase.DELETED
        && names.remove(shards.name(), shards)) {
      open.remove(shards.name());
    }
  }

  private OpenQueue opened(Shards shards, Definition definition) {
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
