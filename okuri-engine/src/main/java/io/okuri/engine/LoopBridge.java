package io.okuri.engine;

import static java.util.Objects.requireNonNull;
import static java.util.concurrent.CompletableFuture.failedFuture;

import io.okuri.Finding;
import io.okuri.OkuriException;
import io.okuri.OkuriOptions;
import io.okuri.QueueName;
import io.okuri.UnknownOutcomeException;
import io.okuri.engine.lane.SizeLimits;
import io.okuri.engine.port.Futures;
import io.okuri.engine.port.MonotonicTime;
import io.okuri.engine.port.Ports;
import io.okuri.engine.queue.Node;
import io.okuri.engine.runtime.BufferedSecureRandom;
import io.okuri.engine.runtime.NodeThreads;
import io.okuri.engine.runtime.PooledStore;
import io.okuri.engine.runtime.ProcessName;
import io.okuri.spi.ConditionalObjectStore;
import java.util.List;
import java.util.Optional;
import java.util.Set;
import java.util.concurrent.CompletableFuture;
import java.util.concurrent.CompletionException;
import java.util.concurrent.ConcurrentHashMap;
import java.util.concurrent.ExecutionException;
import java.util.concurrent.atomic.AtomicBoolean;
import java.util.function.BiFunction;
import java.util.function.Consumer;
import java.util.function.Supplier;

/** Carries calls from the application's threads to a node's loop, and their results back. */
final class LoopBridge {

  private final NodeThreads threads = new NodeThreads(this::fail);

  private final EventPublisher reporter;
  private final PooledStore port;
  private final Node node;
  private final SendMemoryLimiter sendLimiter;
  private final Optional<NodePeers> peers;
  private final Set<Thread> inHandler = ConcurrentHashMap.newKeySet();
  private final CompletableFuture<Void> closed = new CompletableFuture<>();
  private final AtomicBoolean closing = new AtomicBoolean();

  LoopBridge(ConditionalObjectStore store, OkuriOptions options) {
    this.reporter = new EventPublisher(threads::publish, options.listener());
    this.port = new PooledStore(store, options.storeExecutor(), threads, reporter);
    Ports ports =
        new Ports(threads, options.clock(), new BufferedSecureRandom(), port, options.timeout());
    this.node =
        new Node(
            ports,
            options.name().isPresent() ? options : options.withName(ProcessName.processName()),
            SizeLimits.STANDARD,
            reporter,
            reporter);
    this.sendLimiter = new SendMemoryLimiter(options);
    try {
      this.peers =
          options
              .peers()
              .map(wanted -> NodePeers.start(node, wanted, options.classLoader(), threads));
    } catch (RuntimeException | Error e) {
      threads.stop();
      throw e;
    }
  }

  Optional<String> peerAddress() {
    return peers.flatMap(NodePeers::address);
  }

  List<Finding> health() {
    return List.of(
        closing.get() || threads.loopFailure() != null
            ? new Finding(Finding.Severity.FAILURE, "node", requireNonNull(refusal().getMessage()))
            : port.health());
  }

  Node node() {
    return node;
  }

  SendMemoryLimiter sendLimiter() {
    return sendLimiter;
  }

  /** The threads that are in a handler of one of the node's workers. */
  Set<Thread> inHandler() {
    return inHandler;
  }

  /** Starts an operation on the loop. The future completes there, so no user may be given it. */
  <T> CompletableFuture<T> start(Supplier<CompletableFuture<T>> operation) {
    return Futures.recover(startRead(operation), failure -> failedFuture(ofChange(failure)));
  }

  /**
   * As {@link #start} and then {@link #handOver}, with none of the futures between them, which cost
   * more than the rest of a small send. Runs {@code onEnd} before the result is given.
   */
  <T> CompletableFuture<T> startForCaller(
      Supplier<CompletableFuture<T>> operation, Runnable onEnd) {
    CompletableFuture<T> external = new CompletableFuture<>();
    Runnable task =
        () ->
            Futures.when(
                Futures.attempt(() -> call(operation)),
                value -> {
                  onEnd.run();
                  threads.callBack(() -> external.complete(value));
                },
                failure -> {
                  onEnd.run();
                  threads.callBack(() -> external.completeExceptionally(ofChange(failure)));
                });
    if (!threads.post(task)) {
      onEnd.run();
      external.completeExceptionally(refusal());
    }
    return external;
  }

  /** An Error may have struck at any point, after the commit too. */
  private static RuntimeException ofChange(RuntimeException failure) {
    return failure.getCause() instanceof Error error
        ? new UnknownOutcomeException("the call was broken off by " + error, error)
        : failure;
  }

  private <T> CompletableFuture<T> startRead(Supplier<CompletableFuture<T>> operation) {
    CompletableFuture<T> result = new CompletableFuture<>();
    Runnable task = () -> Futures.relay(Futures.attempt(() -> call(operation)), result);
    return threads.post(task) ? result : failedFuture(refusal());
  }

  private <T> CompletableFuture<T> call(Supplier<CompletableFuture<T>> operation) {
    return threads.loopFailure() == null ? node.call(operation) : failedFuture(refusal());
  }

  private RuntimeException refusal() {
    Throwable cause = threads.loopFailure();
    return cause == null
        ? new IllegalStateException("the node is closed")
        : new OkuriException("the node has failed, and must be closed and opened anew: " + cause);
  }

  private void fail(Throwable cause) {
    node.abort(new UnknownOutcomeException("the node has failed: " + cause, cause));
    closed.complete(null);
  }

  /** Runs an operation that may change a queue. */
  <T> T run(Supplier<CompletableFuture<T>> operation) {
    return await(start(operation));
  }

  /** Runs an operation that makes no request, and so is quick. */
  <T> T runUninterruptibly(Supplier<CompletableFuture<T>> operation) {
    try {
      return start(operation).join();
    } catch (CompletionException e) {
      throw Futures.unwrap(e);
    }
  }

  /** Runs an operation that changes nothing. */
  <T> T read(Supplier<CompletableFuture<T>> question) {
    return awaitRead(startRead(question));
  }

  MonotonicTime now() {
    return threads.now();
  }

  void post(Runnable task) {
    threads.post(task);
  }

  void callBack(Runnable task) {
    threads.callBack(task);
  }

  void report(QueueName queue, OkuriException fault) {
    reporter.onFault(queue, fault);
  }

  /** The same result, on a future that the application may do anything with. */
  <T> CompletableFuture<T> handOver(CompletableFuture<T> internal) {
    return handOver(internal, unwanted -> {});
  }

  /** As {@link #handOver(CompletableFuture)}, saying on the loop if the result came too late. */
  <T> CompletableFuture<T> handOver(CompletableFuture<T> internal, Consumer<T> onUnwanted) {
    if (internal.isDone()) {
      // Completed on this thread, so that isDone() is true at once for what has already ended.

      CompletableFuture<T> done = new CompletableFuture<>();
      Futures.relay(internal, done);
      return done;
    }
    CompletableFuture<T> external = new CompletableFuture<>();
    Futures.when(
        internal,
        value ->
            threads.callBack(
                () -> {
                  if (!external.complete(value)) {
                    post(() -> onUnwanted.accept(value));
                  }
                }),
        failure -> threads.callBack(() -> external.completeExceptionally(failure)));
    return external;
  }

  static <T> T await(CompletableFuture<T> change) {
    return await(change, UnknownOutcomeException::new);
  }

  static <T> T awaitRead(CompletableFuture<T> answer) {
    return await(answer, OkuriException::new);
  }

  private static <T> T await(
      CompletableFuture<T> future, BiFunction<String, Throwable, OkuriException> onInterrupt) {
    try {
      return future.get();
    } catch (ExecutionException e) {
      throw Futures.unwrap(e);
    } catch (InterruptedException e) {
      Thread.currentThread().interrupt();
      throw onInterrupt.apply("interrupted while waiting for the store", e);
    }
  }

  /** Has the node stop its workers and finish its calls, and returns at once. */
  void beginClosing() {
    if (closing.compareAndSet(false, true)
        && !threads.post(() -> Futures.relay(Futures.attempt(node::close), closed))) {
      closed.complete(null);
    }
  }

  void closeInBackground(Runnable close) {
    beginClosing();
    threads.closeInBackground(close);
  }

  void close() {
    beginClosing();
    try {
      closed.join();
    } finally {
      peers.ifPresent(started -> started.network().close());
      threads.stop();
    }
  }
}
