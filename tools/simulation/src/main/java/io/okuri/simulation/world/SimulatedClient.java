package io.okuri.simulation.world;

import static java.time.Duration.ofMillis;
import static java.time.Duration.ofSeconds;
import static java.util.Objects.requireNonNull;
import static java.util.concurrent.CompletableFuture.failedFuture;

import io.okuri.Finding;
import io.okuri.Message;
import io.okuri.OkuriException;
import io.okuri.OkuriListener;
import io.okuri.OkuriOptions;
import io.okuri.OverloadedException;
import io.okuri.PeerOptions;
import io.okuri.QueueName;
import io.okuri.QueueNotFoundException;
import io.okuri.QueueOptions;
import io.okuri.QueueSettings;
import io.okuri.QueueStats;
import io.okuri.Receipt;
import io.okuri.ReceiveOptions;
import io.okuri.SendResult;
import io.okuri.Settlement;
import io.okuri.UnknownOutcomeException;
import io.okuri.engine.format.ReceiptCodec;
import io.okuri.engine.format.ShardKeys;
import io.okuri.engine.hold.ClaimedPosition;
import io.okuri.engine.hold.DecodedReceipt;
import io.okuri.engine.jobstate.JobResult;
import io.okuri.engine.port.Futures;
import io.okuri.engine.port.Ports;
import io.okuri.engine.queue.AdminOperations;
import io.okuri.engine.queue.Node;
import io.okuri.engine.queue.OpenQueue;
import io.okuri.engine.receive.ClaimedMessage;
import io.okuri.engine.salvage.Salvage;
import io.okuri.engine.transition.Settle;
import io.okuri.engine.virtual.VirtualProcess;
import io.okuri.engine.worker.WorkerGroup;
import io.okuri.simulation.check.QueueIncarnation;
import io.okuri.simulation.check.Reply;
import io.okuri.simulation.check.Request;
import io.okuri.simulation.check.Verdict;
import java.time.Duration;
import java.util.HashMap;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.Set;
import java.util.TreeSet;
import java.util.concurrent.CompletableFuture;
import java.util.function.BiFunction;
import java.util.function.Function;
import java.util.function.LongFunction;
import java.util.function.Supplier;

/**
 * A real node on a {@link VirtualProcess} of its own. Every call that is made through it is
 * recorded.
 */
final class SimulatedClient {
  /** A queue as this client has it open. */
  record Handle(OpenQueue queue, QueueIncarnation place) {}

  private static final List<Long> MONOTONIC_ORIGINS =
      List.of(0L, -1L << 50, Long.MAX_VALUE - 5_000_000_000L);

  private final SimulatedWorld world;
  private final VirtualProcess process;
  private final Node node;
  private final Map<QueueName, CompletableFuture<Handle>> handles = new HashMap<>();
  private final Set<Long> unanswered = new TreeSet<>();
  private boolean closing;

  SimulatedClient(SimulatedWorld world) {
    this.world = world;
    this.process =
        new VirtualProcess(
            world.eventQueue,
            "n" + world.nextSerial(),
            world.random.oneOf(MONOTONIC_ORIGINS),
            world.faultInjector::maybeSlipTime);
    boolean hasPeers = world.scenario.has(Feature.PEERS) && world.random.chance(0.85);
    OkuriOptions options =
        (hasPeers
                ? OkuriOptions.defaults().withPeers(PeerOptions.connectOnly())
                : OkuriOptions.defaults())
            .withName(process.name())
            .withLinger(ofMillis(world.random.oneOf(0, 20, 100, 400)))
            .withTimeout(
                ofSeconds(world.faultInjector.isActive() ? world.random.oneOf(2, 5, 30) : 30));
    OkuriListener listener =
        new OkuriListener() {
          @Override
          public void onFault(QueueName queue, OkuriException fault) {
            world.recorder.note(() -> process.name() + " reports " + fault);
            examine(fault);
          }

          @Override
          public void onPeerFault(OkuriException fault) {
            world.recorder.note(() -> process.name() + " warns: " + fault.getMessage());
            world.coverage.sawIf(
                String.valueOf(fault.getMessage()).contains("its clock"),
                RarePath.COORDINATOR_CLOCK_REFUSED);
          }
        };
    Ports ports =
        new Ports(
            process,
            process.clock(),
            world.random.split(),
            new SimulatedNetwork(world, process),
            options.timeout());
    this.node = new Node(ports, options, world.scenario.limits(), listener);
    if (hasPeers) {
      world.peers.network().join(node, process, world.random.chance(0.75));
    }
  }

  VirtualProcess process() {
    return process;
  }

  boolean isUp() {
    return !closing && !process.isDead();
  }

  /** The calls that it is still waiting for. */
  Set<Long> unanswered() {
    return process.isDead() ? Set.of() : unanswered;
  }

  /** Opens a queue, unless it is open. The work queue is created if need be. */
  CompletableFuture<Handle> open(QueueName name) {
    CompletableFuture<Handle> handle = handles.get(name);
    if (handle == null || handle.isCompletedExceptionally()) {
      handle = quietly(() -> find(name).thenCompose(SimulatedClient::identify));
      handles.put(name, handle);
    }
    return handle;
  }

  /** Opens a queue anew, creating it if need be. */
  CompletableFuture<Handle> reopen(QueueName name) {
    handles.remove(name);
    return Futures.recover(
        open(name),
        failure ->
            failure instanceof QueueNotFoundException
                ? quietly(
                    () ->
                        node.openOrCreate(name, QueueOptions.none())
                            .thenCompose(SimulatedClient::identify))
                : failedFuture(failure));
  }

  /** Opens a queue whose calls are not recorded. */
  CompletableFuture<OpenQueue> openOther(QueueName name, QueueOptions options) {
    return quietly(() -> node.openOrCreate(name, options));
  }

  CompletableFuture<SendResult> send(Handle to, Message message, Duration delay) {
    return call(
        to,
        CallTranslator.sending(message, delay),
        () -> to.queue().send(message),
        result -> {
          world.coverage.sawIf(result.repeat(), RarePath.REPEAT);
          if (!result.repeat()) {
            world.knownJobs.add(
                new SimulatedWorld.KnownJob(CallTranslator.labelOf(message.text()), result.id()));
          }
          return CallTranslator.sent(result);
        });
  }

  CompletableFuture<List<ClaimedMessage>> receive(
      Handle from, int max, Duration wait, Duration visibility) {
    ReceiveOptions usual = ReceiveOptions.upTo(max).withWait(wait).withVisibility(visibility);
    boolean sqsRules = world.scenario.has(Feature.SQS_RULES) && world.random.chance(0.7);
    ReceiveOptions options = sqsRules ? usual.withSqsRules() : usual;
    return call(
        from,
        new Request.Receive(visibility, sqsRules),
        () -> from.queue().receive(options),
        messages -> {
          world.coverage.sawIf(
              messages.stream().anyMatch(m -> m.deadLetter().isPresent()),
              RarePath.DEAD_LETTER_DELIVERED);
          return CallTranslator.received(messages);
        });
  }

  CompletableFuture<List<Settlement>> settle(
      Handle in, List<ClaimedMessage> messages, Verdict verdict, Duration time) {
    List<Receipt> receipts = messages.stream().map(ClaimedMessage::receipt).toList();
    List<DecodedReceipt> decoded =
        receipts.stream().map(new ReceiptCodec(in.queue().name())::decode).toList();
    Settle.Verdict asked =
        switch (verdict) {
          case ACK -> new Settle.Ack(resultsOf(messages), false);
          case NACK -> new Settle.Nack(time);
          case BURY -> new Settle.DeadLetterNow("it was refused");
          case EXTEND -> new Settle.Extend(time);
        };
    return call(
        in,
        new Request.Settle(verdict, time, receipts.stream().map(Receipt::value).toList()),
        () -> in.queue().settle(decoded, asked, Duration.ZERO),
        results -> {
          world.coverage.sawIf(results.contains(Settlement.STALE), RarePath.STALE_RECEIPT);
          return CallTranslator.settled(results);
        });
  }

  <T> CompletableFuture<T> operate(
      Handle on, Request.Admin kind, Function<AdminOperations, CompletableFuture<T>> step) {
    return call(on, kind, () -> step.apply(on.queue().admin()), result -> new Reply.Done());
  }

  CompletableFuture<?> holdBack(Handle on, Duration time) {
    return call(
        on,
        new Request.HoldBack(time),
        () -> on.queue().admin().holdBack(time),
        held -> new Reply.Done());
  }

  CompletableFuture<QueueStats> stats(Handle of) {
    return call(
        of, Request.Admin.OTHER, () -> of.queue().admin().stats(), CallTranslator::described);
  }

  CompletableFuture<QueueSettings> settings(Handle of) {
    return call(
        of, Request.Admin.OTHER, () -> of.queue().admin().settings(), CallTranslator::described);
  }

  CompletableFuture<QueueSettings> upgrade(Handle on) {
    return call(
        on, Request.Admin.UPGRADE, () -> on.queue().admin().upgrade(), CallTranslator::described);
  }

  /** Starts a worker, given the number of the call that stands for it. */
  CompletableFuture<Void> startWorker(Handle on, LongFunction<WorkerGroup> newWorker) {
    long call = world.recorder.began(process.name(), on.place(), new Request.Work());
    WorkerGroup workerLoop = newWorker.apply(call);
    return watch(on, call, node.startWorker(workerLoop), stopped -> new Reply.Done());
  }

  /** As {@link #startWorker}, with a call that stands for its work on a second queue too. */
  CompletableFuture<Void> startWorker(
      Handle on, Handle also, BiFunction<Long, Long, WorkerGroup> newWorker) {
    long second = world.recorder.began(process.name(), also.place(), new Request.Work());
    return watch(
        also,
        second,
        startWorker(on, first -> newWorker.apply(first, second)),
        stopped -> new Reply.Done());
  }

  /** Salvages the work queue, knowing only whether it is FIFO. */
  CompletableFuture<List<Finding>> salvage() {
    QueueOptions known = QueueOptions.none().withFifo(world.scenario.has(Feature.FIFO));
    return quietly(() -> new Salvage(node, Scenario.WORK).salvage(known));
  }

  /** Closes the node as an application would, and then exits. */
  CompletableFuture<Void> close() {
    closing = true;
    return node.close()
        .thenRun(
            () -> {
              world.coverage.sawIf(!process.isDead(), RarePath.CLOSED_GRACEFULLY);
              process.kill();
            });
  }

  private Map<ClaimedPosition, JobResult> resultsOf(List<ClaimedMessage> messages) {
    Map<ClaimedPosition, JobResult> results = new LinkedHashMap<>();
    if (world.scenario.mayKeep()) {
      messages.forEach(
          message ->
              results.put(
                  ClaimedPosition.of(message.decodedReceipt()),
                  new JobResult.Inline(CallTranslator.resultOf(message))));
    }
    return results;
  }

  private CompletableFuture<OpenQueue> find(QueueName name) {
    return Futures.recover(
        node.open(name),
        failure ->
            failure instanceof QueueNotFoundException && name.equals(Scenario.WORK)
                ? node.openOrCreate(name, newQueueOptions())
                : failedFuture(failure));
  }

  /** Where queues are deleted, nodes disagree about how many shards the next should have. */
  private QueueOptions newQueueOptions() {
    QueueOptions options = world.scenario.queueOptions();
    return world.scenario.has(Feature.DELETE)
            && !world.scenario.hasLimits()
            && world.faultInjector.isActive()
        ? options.withShards(world.random.between(1, 3))
        : options;
  }

  private static CompletableFuture<Handle> identify(OpenQueue queue) {
    return queue
        .admin()
        .inspect()
        .thenApply(
            tree -> {
              Map<?, ?> root = (Map<?, ?>) ((List<?>) requireNonNull(tree.get("shards"))).get(0);
              long incarnation = (Long) requireNonNull(root.get("incarnation"));
              return new Handle(queue, new QueueIncarnation(queue.name().value(), incarnation));
            });
  }

  /** Makes a call that is not recorded. */
  <T> CompletableFuture<T> quietly(Supplier<CompletableFuture<T>> operation) {
    CompletableFuture<T> result = node.call(operation);
    Futures.when(result, value -> {}, this::examine);
    return result;
  }

  <T> CompletableFuture<T> call(
      Handle on,
      Request request,
      Supplier<CompletableFuture<T>> operation,
      Function<T, Reply> reply) {
    long call = world.recorder.began(process.name(), on.place(), request);
    return watch(on, call, node.call(operation), reply);
  }

  /** Passes an outcome on once it is recorded, unless the process has died. */
  private <T> CompletableFuture<T> watch(
      Handle on, long call, CompletableFuture<T> outcome, Function<T, Reply> reply) {
    CompletableFuture<T> heard = new CompletableFuture<>();
    unanswered.add(call);
    Futures.when(
        outcome,
        value -> {
          if (hear(call, () -> reply.apply(value))) {
            heard.complete(value);
          }
        },
        failure -> {
          if (hear(call, () -> CallTranslator.failed(failure))) {
            examine(failure);
            if (failure instanceof QueueNotFoundException) {
              handles.remove(on.queue().name());
            }
            heard.completeExceptionally(failure);
          }
        });
    return heard;
  }

  private boolean hear(long call, Supplier<Reply> reply) {
    unanswered.remove(call);
    if (!process.isDead()) {
      world.recorder.ended(call, reply.get());
    }
    return !process.isDead();
  }

  private void examine(RuntimeException failure) {
    String text = String.valueOf(failure.getMessage());
    world.coverage.sawIf(failure instanceof UnknownOutcomeException, RarePath.OUTCOME_UNKNOWN);
    world.coverage.sawIf(
        text.contains("a coordinator may or may not"), RarePath.FORWARD_LEFT_IN_DOUBT);
    world.coverage.sawIf(failure instanceof OverloadedException, RarePath.OVERLOADED);
    world.coverage.sawIf(text.contains("too many other nodes"), RarePath.OUTCOME_LOST_TO_EVICTION);
    world.coverage.sawIf(
        text.contains("the store refuses to read it"), RarePath.REFUSED_OBJECT_PASSED_OVER);
    boolean expected =
        (closing && text.contains("the node is closed"))
            || (world.manifestLost && text.contains(ShardKeys.MANIFESTS));
    if (!expected) {
      CallTranslator.suspicion(failure)
          .ifPresent(what -> world.recorder.alarm(process.name() + " met " + what));
    }
  }
}
