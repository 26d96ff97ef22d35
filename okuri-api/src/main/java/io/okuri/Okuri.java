package io.okuri;

import io.okuri.spi.ConditionalObjectStore;
import io.okuri.spi.EngineProvider;
import io.okuri.spi.StoreUrl;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.ServiceLoader;

/**
 * A node: this process's connection to the queues in one store.
 *
 * <pre>{@code
 * try (Okuri okuri = Okuri.open("s3://jobs/prod")) {
 *   MessageQueue invoices = okuri.openOrCreate("invoices");
 *   invoices.send(Message.of(json));
 *
 *   for (Delivery delivery : invoices.receive(ReceiveOptions.upTo(10))) {
 *     email(delivery.text());
 *     invoices.ack(delivery.receipt());
 *   }
 * }
 * }</pre>
 *
 * <p>A node is thread-safe. Open one and share it: calls on one node share requests, while separate
 * nodes compete for them. It keeps nothing that matters, so it may die at any moment.
 */
public interface Okuri extends AutoCloseable {

  /** As {@link #open(String, OkuriOptions)}, with the defaults. */
  static Okuri open(String url) {
    return open(url, OkuriOptions.defaults());
  }

  /**
   * Starts a node on the store at a {@linkplain StoreUrl URL}. The store is first contacted when a
   * queue is opened.
   *
   * @throws IllegalArgumentException if the URL is bad, or no adapter serves it
   */
  static Okuri open(String url, OkuriOptions options) {
    return engine(options).open(StoreUrl.parse(url), options);
  }

  /**
   * Starts a node on a store that the caller built. The node never closes it: close it after the
   * node.
   */
  static Okuri open(ConditionalObjectStore store, OkuriOptions options) {
    return engine(options).open(store, options);
  }

  /**
   * Opens a queue that exists.
   *
   * @throws QueueNotFoundException if it does not
   * @throws DamagedObjectException if its manifest is lost or ruined. See {@link #salvage}
   */
  MessageQueue queue(String name);

  /** Opens a queue, creating it with the default settings if need be. Safe at every start-up. */
  default MessageQueue openOrCreate(String name) {
    return openOrCreate(name, QueueOptions.none());
  }

  /**
   * Opens a queue, creating it if need be. Safe on many nodes at once. A setting that an operator
   * may change later is better left out here, and set with {@link QueueAdmin#configure}.
   *
   * @throws SettingsConflictException if it exists and differs in a setting that was asked for
   * @throws UnsafeStoreException if it has to be created, and the store ignores conditions
   * @throws DamagedObjectException as {@link #queue} does. It is never created over what is left
   */
  MessageQueue openOrCreate(String name, QueueOptions options);

  /**
   * Sets up one worker for several queues, which exist. They share its concurrency: while several
   * have messages, each gets calls in proportion to its weight. {@link Job#queue} says where a job
   * is from.
   *
   * <pre>{@code
   * okuri.worker(Map.of("invoices", 3, "reports", 1), this::handle).concurrency(16).run();
   * }</pre>
   *
   * @param weights by queue, from 1 to 1,000
   * @throws QueueNotFoundException if one does not exist
   */
  @SuppressWarnings("overloads")
  default Worker.Builder worker(Map<String, Integer> weights, Handler<Job> handler) {
    throw new UnsupportedOperationException("this node has no workers for several queues");
  }

  /** As {@link #worker(Map, Handler)}, awaiting a future that the handler returns. */
  @SuppressWarnings("overloads")
  default Worker.Builder worker(Map<String, Integer> weights, Handler.Returning<Job> handler) {
    return worker(weights, (Handler<Job>) handler);
  }

  /**
   * As {@link MessageQueue#batchWorker(int, Handler)}, for several queues. Each batch is from one.
   */
  @SuppressWarnings("overloads")
  default Worker.Builder batchWorker(
      Map<String, Integer> weights, int max, Handler<List<Job>> handler) {
    throw new UnsupportedOperationException("this node has no workers for several queues");
  }

  /** As {@link #batchWorker(Map, int, Handler)}, awaiting a future that the handler returns. */
  @SuppressWarnings("overloads")
  default Worker.Builder batchWorker(
      Map<String, Integer> weights, int max, Handler.Returning<List<Job>> handler) {
    return batchWorker(weights, max, (Handler<List<Job>>) handler);
  }

  /**
   * Rebuilds a queue whose manifest is lost or ruined, from the segments that are readable. Prefer
   * restoring the manifest, which gives up nothing. Here acked messages may come again, order is
   * only that of the send times, and small batches that were inside a lost manifest are gone.
   *
   * <p>Other nodes that had the queue open must be restarted. If this is broken off, call it again.
   *
   * @param options the queue's settings, in case no manifest is left to tell them
   * @return what was recovered and what was given up, or nothing if every manifest is sound
   * @throws QueueNotFoundException if there is no trace of such a queue
   * @throws SettingsConflictException if the options contradict what is left
   */
  default List<Finding> salvage(String name, QueueOptions options) {
    throw new UnsupportedOperationException("this node cannot salvage a queue");
  }

  /**
   * As {@link QueueAdmin#delete}, and for a queue that cannot be opened too, because its manifest
   * is lost or ruined.
   *
   * @throws QueueNotFoundException if there is no trace of such a queue
   */
  default void delete(String name) {
    queue(name).admin().delete();
  }

  /**
   * Where other nodes reach this one, as {@code HOST:PORT}, if it {@linkplain PeerOptions#listenOn
   * listens}.
   */
  default Optional<String> peerAddress() {
    return Optional.empty();
  }

  /**
   * What this node knows of itself and its store, at once. A finding is a failure if the node has
   * failed or is closed, or if the store has answered none of its requests for three seconds. If
   * the node has not heard from the store lately, this starts one read, whose answer a later call
   * reports.
   */
  default List<Finding> health() {
    return List.of(new Finding(Finding.Severity.UNSEEN, "node", "it does not report its health"));
  }

  /** The queues in the store, in order of name. */
  List<QueueName> queues();

  /**
   * Takes a few seconds to check the store: permissions, conditional writes, latency, clock skew
   * and the bucket's settings. It writes a few scratch objects under {@code probes/}, and deletes
   * them.
   *
   * @throws OkuriException only if the store cannot be reached at all
   */
  Diagnosis doctor();

  /**
   * {@linkplain Worker#stop Stops} its workers, ends waiting receives, commits the sends and acks
   * that were already called, and stops the node's threads. Once the workers have stopped, it waits
   * for about the {@linkplain OkuriOptions#withTimeout timeout} at most. Later calls throw {@link
   * IllegalStateException}.
   *
   * <p>Called by one of the node's own handlers, it returns at once, and the node closes after that
   * handler has returned.
   */
  @Override
  void close();

  private static EngineProvider engine(OkuriOptions options) {
    return ServiceLoader.load(EngineProvider.class, options.classLoader())
        .findFirst()
        .orElseThrow(
            () ->
                new OkuriException(
                    "no engine found. Put okuri-engine on the class path, and in a shaded jar merge"
                        + " the META-INF/services files"));
  }
}
