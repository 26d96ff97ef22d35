package io.okuri.engine.queue;

import static java.util.concurrent.CompletableFuture.failedFuture;

import io.okuri.Diagnosis;
import io.okuri.OkuriListener;
import io.okuri.OkuriOptions;
import io.okuri.QueueName;
import io.okuri.QueueNotFoundException;
import io.okuri.QueueOptions;
import io.okuri.UnknownOutcomeException;
import io.okuri.engine.doctor.Doctor;
import io.okuri.engine.model.Definition;
import io.okuri.engine.model.Limits;
import io.okuri.engine.model.Settings;
import io.okuri.engine.port.Futures;
import io.okuri.engine.port.Loop;
import io.okuri.engine.port.Ports;
import io.okuri.engine.shard.Errands;
import io.okuri.engine.shard.NodeContext;
import io.okuri.engine.storage.Cache;
import java.time.Duration;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.concurrent.CompletableFuture;
import java.util.function.Supplier;
import org.jspecify.annotations.Nullable;

/** One participant in the queues of a store. Every method must be called on its loop. */
public final class Node {
  private static final long CACHE_BYTES = 32 << 20;

  private final NodeContext context;
  private final Map<QueueName, Shards> names = new LinkedHashMap<>();
  private final Map<QueueName, OpenQueue> open = new LinkedHashMap<>();

  private @Nullable CompletableFuture<Void> vetting;

  public Node(Ports ports, OkuriOptions options, Limits limits, OkuriListener listener) {
    this.context =
        new NodeContext(
            ports, options, limits, new Cache(CACHE_BYTES), new Errands(ports.loop()), listener);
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

  public CompletableFuture<OpenQueue> open(QueueName name) {
    Shards shards = shardsOf(name);
    return shards
        .find()
        .thenApply(
            definition -> {
              if (definition.phase() != Definition.Phase.LIVE) {
                forgetUnused(name);
                throw new QueueNotFoundException("there is no queue named " + name);
              }
              return opened(shards, definition);
            });
  }

  public CompletableFuture<OpenQueue> openOrCreate(QueueName name, QueueOptions options) {
    Shards shards = shardsOf(name);
    return shards
        .create(options, this::vetStore)
        .thenApply(
            definition -> {
              Settings.requireMet(name, options, definition.settings());
              return opened(shards, definition);
            });
  }

  public CompletableFuture<List<QueueName>> list() {
    return new Catalog(context.ports()).liveQueues();
  }

  public CompletableFuture<Diagnosis> doctor() {
    return Doctor.examine(context.ports());
  }

  /** Finishes what was asked for, within the timeout, and fails whatever is left after that. */
  public CompletableFuture<Void> close() {
    CompletableFuture<Void> finished = context.errands().close();
    open.values().forEach(OpenQueue::close);
    names.values().forEach(Shards::hurry);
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

  /** Asking for names that do not exist must not use up memory. */
  private void forgetUnused(QueueName name) {
    if (!open.containsKey(name)) {
      names.remove(name);
    }
  }

  private OpenQueue opened(Shards shards, Definition definition) {
    OpenQueue queue = open.get(shards.name());
    if (queue == null || queue.incarnation() != definition.incarnation()) {
      queue = new OpenQueue(context, shards, definition);
      names.put(shards.name(), shards);
      open.put(shards.name(), queue);
    }
    return queue;
  }
}
