package io.okuri;

import java.time.Duration;
import java.util.ArrayList;
import java.util.List;
import java.util.Optional;
import java.util.UUID;
import java.util.concurrent.CompletableFuture;
import java.util.function.Consumer;
import java.util.stream.Stream;

/**
 * One queue. Thread-safe, and valid until its node is closed or the queue is deleted: a queue that
 * is created again under the same name is another queue, and must be opened anew.
 *
 * <p>A call that changes the queue completes only once the change is in the bucket. If it fails
 * with {@link UnknownOutcomeException} the change may have been made, or may yet be. After any
 * other failure it has not.
 *
 * <p>Futures complete on the node's callback threads, never on the thread that runs the queue.
 * There are four, so a callback that may be slow belongs on an executor of the caller's.
 */
public interface MessageQueue {
  /** The queue's name. */
  QueueName name();

  /**
   * Sends a message and waits until it is durable. That includes the {@linkplain
   * OkuriOptions#withLinger linger}, so a loop is far faster with {@link #sendAsync} or {@link
   * #sendAll}.
   *
   * <p>A node stores a FIFO group's messages in the order of its calls. If one fails, those of its
   * group that were waiting behind it fail too.
   *
   * @throws IllegalArgumentException if the queue is FIFO and the message has no group or has a
   *     delay or a priority, or if it is not and the message has a group
   * @throws SettingsConflictException if the message has a tenant, a priority or an expiry, and the
   *     queue has format 1
   */
  SendResult send(Message message);

  /**
   * Starts a send. Blocks only while the node's {@linkplain OkuriOptions#withSendBufferBytes send
   * buffer} is full. Cancelling the future does not call the message back.
   */
  CompletableFuture<SendResult> sendAsync(Message message);

  /**
   * Sends messages without lingering, and gives their results in order. This is no transaction: if
   * only some were stored, it throws {@link UnknownOutcomeException}. To learn the outcome of each,
   * use {@link #sendAsync} and {@link #flush}. Of each FIFO group, those that were stored are its
   * first, with no gap.
   *
   * @throws IllegalArgumentException as {@link #send} does, before any is sent
   */
  List<SendResult> sendAll(List<Message> messages);

  /** Starts a {@link #sendAll}. Blocks as {@link #sendAsync} does. */
  CompletableFuture<List<SendResult>> sendAllAsync(List<Message> messages);

  /** Ends the linger of the sends that are waiting. Returns at once. */
  void flush();

  /** Claims one message, waiting up to {@code wait} for it. */
  default Optional<Delivery> receive(Duration wait) {
    return receive(ReceiveOptions.upTo(1).withWait(wait)).stream().findFirst();
  }

  /**
   * Claims messages, roughly oldest first. Returns as soon as it has any, and may return fewer than
   * are ready: about 16 MiB at most, for one. An empty result means that the bucket, read after the
   * call began, had nothing to deliver just then. The queue may be paused, be at a limit, or have
   * only blocked FIFO groups: {@link QueueStats#isEmpty} says whether it is drained.
   */
  List<Delivery> receive(ReceiveOptions options);

  /** Starts a receive, which holds no thread. Cancelling the future gives back what it claimed. */
  CompletableFuture<List<Delivery>> receiveAsync(ReceiveOptions options);

  /**
   * Removes a delivered message for good. An ack after the visibility timeout succeeds, unless the
   * message has been claimed again.
   *
   * @throws StaleReceiptException if the message has been settled or claimed again
   * @throws IllegalArgumentException if the receipt is garbled, or is another queue's
   */
  void ack(Receipt receipt);

  /**
   * As {@link #ack(Receipt)}, with a result that is stored if the queue {@linkplain
   * QueueOptions#withKeep keeps records}.
   *
   * @throws IllegalArgumentException if it is larger than {@link Message#MAX_BODY_BYTES}
   */
  default void ackWithResult(Receipt receipt, byte[] result) {
    throw new UnsupportedOperationException("this queue takes no results");
  }

  /** Starts an {@link #ack}. */
  CompletableFuture<Void> ackAsync(Receipt receipt);

  /**
   * Acks in one commit for each shard, and says in order what became of each receipt.
   *
   * @throws IllegalArgumentException if any receipt is garbled or another queue's. None is then
   *     used, here or in any other call that takes several
   */
  List<Settlement> ackAll(List<Receipt> receipts);

  /** Starts an {@link #ackAll}. */
  CompletableFuture<List<Settlement>> ackAllAsync(List<Receipt> receipts);

  /**
   * Gives a message back, to be offered again after {@code delay}, or dead-lettered if this was its
   * last attempt. The receipt is then stale.
   *
   * @throws StaleReceiptException as {@link #ack} does
   */
  void nack(Receipt receipt, Duration delay);

  /** Starts a {@link #nack}. */
  CompletableFuture<Void> nackAsync(Receipt receipt, Duration delay);

  /** Nacks many, and says in order what became of each receipt. */
  List<Settlement> nackAll(List<Receipt> receipts, Duration delay);

  /** Starts a {@link #nackAll}. */
  CompletableFuture<List<Settlement>> nackAllAsync(List<Receipt> receipts, Duration delay);

  /** Gives back messages that were not tried, to be offered again at once with no attempt spent. */
  List<Settlement> releaseAll(List<Receipt> receipts);

  /** Starts a {@link #releaseAll}. */
  CompletableFuture<List<Settlement>> releaseAllAsync(List<Receipt> receipts);

  /**
   * Keeps a message hidden until {@code visibility} from now. The receipt stays valid.
   *
   * @throws StaleReceiptException as {@link #ack} does
   */
  void extend(Receipt receipt, Duration visibility);

  /** Starts an {@link #extend}. */
  CompletableFuture<Void> extendAsync(Receipt receipt, Duration visibility);

  /** Extends in one commit for each shard, and says in order what became of each receipt. */
  List<Settlement> extendAll(List<Receipt> receipts, Duration visibility);

  /** Starts an {@link #extendAll}. */
  CompletableFuture<List<Settlement>> extendAllAsync(List<Receipt> receipts, Duration visibility);

  /** Sets up a worker that calls a handler for each message. */
  @SuppressWarnings("overloads")
  Worker.Builder worker(Handler<Job> handler);

  /** As {@link #worker(Handler)}, awaiting a future that the handler returns. */
  @SuppressWarnings("overloads")
  default Worker.Builder worker(Handler.Returning<Job> handler) {
    return worker((Handler<Job>) handler);
  }

  /**
   * Sets up a worker that calls a handler with the messages that are at hand, from 1 to {@code
   * max}. What the handler throws applies to them all, and {@link Job#fail} to one. A message on
   * its last attempt comes alone, so that it is not dead-lettered for another's fault.
   */
  @SuppressWarnings("overloads")
  Worker.Builder batchWorker(int max, Handler<List<Job>> handler);

  /** As {@link #batchWorker(int, Handler)}, awaiting a future that the handler returns. */
  @SuppressWarnings("overloads")
  default Worker.Builder batchWorker(int max, Handler.Returning<List<Job>> handler) {
    return batchWorker(max, (Handler<List<Job>>) handler);
  }

  /** Counts the messages. Writes nothing. */
  QueueStats stats();

  /**
   * The ready messages, roughly oldest first, without claiming them. The stream reads them a few at
   * a time as it is consumed, so {@code peek().limit(10)} is cheap on any backlog.
   */
  Stream<QueuedMessage> peek();

  /**
   * As {@link #peek()}, for the messages that pass a filter. A message that changes its state
   * meanwhile, or is moved within the bucket as it waits for a delay or a retry, may be missed or
   * seen twice, except in a search by id.
   */
  default Stream<QueuedMessage> peek(MessageFilter filter) {
    throw new UnsupportedOperationException("this queue cannot be searched");
  }

  /**
   * The first page of a {@link #peek(MessageFilter)}, with nothing kept for the next call. Each
   * page examines about 10,000 messages at most, and reports no progress. Later pages have what has
   * been sent meanwhile.
   *
   * @param max from 1 to 10,000
   */
  default MessagePage peekPage(MessageFilter filter, int max) {
    throw new UnsupportedOperationException("this queue cannot be searched");
  }

  /** The page that follows one whose {@link MessagePage#next} is {@code token}. */
  default MessagePage peekPage(MessageFilter filter, int max, String token) {
    throw new UnsupportedOperationException("this queue cannot be searched");
  }

  /**
   * How a job stands. It is not found if the id is unknown, if it was purged, or if it finished
   * longer ago than the queue {@linkplain QueueOptions#withKeep keeps records}.
   *
   * <p>It writes only to end a job whose time is up: one that is past its expiry, or that was
   * cancelled and whose holder has gone. If it may not write, it reports the job as it is.
   */
  default Optional<JobStatus> job(UUID id) {
    throw new UnsupportedOperationException("this queue cannot find a job");
  }

  /**
   * Waits for a job to finish, holding no thread, and then answers as {@link #job} does. If the
   * wait runs out or the node closes first, the status is an unfinished one. Cancelling the future
   * ends the wait. A node's waits share their requests.
   */
  default CompletableFuture<Optional<JobStatus>> awaitJob(UUID id, Duration wait) {
    throw new UnsupportedOperationException("this queue cannot find a job");
  }

  /**
   * Cancels a message in any state, and says which case it was. A worker that has it hears within
   * two seconds. In a queue of format 1 a claimed message is removed at once, so its ack is stale
   * and its FIFO group goes on.
   */
  default JobChange cancel(UUID id) {
    List<JobChange> change = new ArrayList<>();
    cancelAll(MessageFilter.all().withIds(List.of(id)), change::add);
    return change.get(0);
  }

  /**
   * Cancels the messages that pass a filter, some at a time. If it fails, some may have been
   * cancelled, and it is safe to call again. It may miss what {@link #peek(MessageFilter)} may.
   *
   * @param each hears, on this thread, of each message that passed, and of each id in the filter
   * @return how many were cancelled or signalled
   */
  default long cancelAll(MessageFilter filter, Consumer<JobChange> each) {
    throw new UnsupportedOperationException("this queue cannot cancel");
  }

  /**
   * Makes a message ready now, if it is delayed or waits for a retry. It keeps its count of
   * attempts. To run a dead letter again, {@linkplain QueueAdmin#redrive redrive} it.
   */
  default JobChange retry(UUID id) {
    List<JobChange> change = new ArrayList<>();
    retryAll(MessageFilter.all().withIds(List.of(id)), change::add);
    return change.get(0);
  }

  /**
   * As {@link #cancelAll}, for {@link #retry}.
   *
   * @return how many are ready
   */
  default long retryAll(MessageFilter filter, Consumer<JobChange> each) {
    throw new UnsupportedOperationException("this queue cannot retry");
  }

  /** The queue's recurring jobs. */
  default Schedules schedules() {
    throw new UnsupportedOperationException("this queue has no schedules");
  }

  /** What an operator does to the queue as a whole. */
  QueueAdmin admin();
}
