package io.okuri.engine;

import io.okuri.OkuriException;
import io.okuri.OkuriOptions;
import io.okuri.QueueName;
import io.okuri.UnknownOutcomeException;
import io.okuri.engine.model.Limits;
import io.okuri.engine.port.Futures;
import io.okuri.engine.port.Ports;
import io.okuri.engine.port.StorePort;
import io.okuri.engine.queue.Node;
import io.okuri.engine.runtime.Entropy;
import io.okuri.engine.runtime.Host;
import io.okuri.engine.runtime.PooledStore;
import io.okuri.engine.runtime.Threads;
import io.okuri.spi.ConditionalObjectStore;
import java.util.concurrent.CompletableFuture;
import java.util.concurrent.CompletionException;
import java.util.concurrent.ExecutionException;
import java.util.function.BiFunction;
import java.util.function.Consumer;
import java.util.function.Supplier;

/** Carries calls from the application's threads to a node's loop, and their results back. */
final class Bridge {

  private final Threads threads = new Threads();

  private final Reporter reporter;
  private final Node node;
  private final SendBuffer sendBuffer;

  Bridge(ConditionalObjectStore store, OkuriOptions options) {
    this.reporter = new Reporter(threads::callBack, options.listener());
    StorePort port =
        new PooledStore(store, options.storeExecutor().orElse(threads.store()), threads, reporter);
    Ports ports = new Ports(threads, options.clock(), new Entropy(), port, options.timeout());
    this.node =
        new Node(
            ports,
            options.name().isPresent() ? options : options.withName(Host.processName()),
            Limits.STANDARD,
            reporter);
    this.sendBuffer = new SendBuffer(options);
  }

  Node node() {
    return node;
  }

  SendBuffer sendBuffer() {
    return sendBuffer;
  }

  /** Starts an operation on the loop. The future completes there, so no user may be given it. */
  <T> CompletableFuture<T> start(Supplier<CompletableFuture<T>> operation) {
    CompletableFuture<T> result = new CompletableFuture<>();
    if (!threads.post(() -> Futures.relay(node.call(operation), result))) {
      result.completeExceptionally(new IllegalStateException("the node is closed"));
    }
    return result;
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
  <T> T ask(Supplier<CompletableFuture<T>> question) {
    return awaitAnswer(start(question));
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

  static <T> T awaitAnswer(CompletableFuture<T> answer) {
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

  void close() {
    CompletableFuture<Void> closed = new CompletableFuture<>();
    if (threads.post(() -> Futures.relay(Futures.attempt(node::close), closed))) {
      closed.join();
    }
    threads.stop();
  }
}
