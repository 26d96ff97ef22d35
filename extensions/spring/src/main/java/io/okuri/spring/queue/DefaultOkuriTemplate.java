package io.okuri.spring.queue;

import static java.util.concurrent.CompletableFuture.completedFuture;
import static java.util.concurrent.TimeUnit.MILLISECONDS;

import io.okuri.JobChange;
import io.okuri.JobStatus;
import io.okuri.Message;
import io.okuri.MessageQueue;
import io.okuri.OkuriException;
import io.okuri.QueueName;
import io.okuri.SendResult;
import io.okuri.micrometer.OkuriObservations;
import io.okuri.spring.OkuriTemplate;
import java.time.Duration;
import java.util.Collection;
import java.util.List;
import java.util.Optional;
import java.util.UUID;
import java.util.concurrent.CompletableFuture;
import java.util.concurrent.CompletionException;
import java.util.concurrent.Executor;
import java.util.concurrent.LinkedBlockingQueue;
import java.util.concurrent.ThreadPoolExecutor;
import java.util.function.UnaryOperator;
import org.springframework.core.ParameterizedTypeReference;
import org.springframework.scheduling.concurrent.CustomizableThreadFactory;

/** The template, on a node's queues and perhaps an outbox. */
public final class DefaultOkuriTemplate implements OkuriTemplate {
  private static final long OUTBOX_POLL_MILLIS = 200;

  /** How long a cancel waits for a relay to send its job. */
  private static final Duration RELAY_PATIENCE = Duration.ofSeconds(5);

  private final ApplicationQueues queues;
  private final Payloads payloads;
  private final OkuriObservations observed;
  private final Optional<PendingSends> outbox;

  /** One thread, which ends when it is idle. */
  private final Executor outboxPolls =
      new ThreadPoolExecutor(
          0,
          1,
          5 * OUTBOX_POLL_MILLIS,
          MILLISECONDS,
          new LinkedBlockingQueue<>(),
          new CustomizableThreadFactory("okuri-outbox-poll-"));

  public DefaultOkuriTemplate(
      ApplicationQueues queues,
      Payloads payloads,
      OkuriObservations observed,
      Optional<PendingSends> outbox) {
    this.queues = queues;
    this.payloads = payloads;
    this.observed = observed;
    this.outbox = outbox;
  }

  @Override
  public SendResult send(String queue, Object payload, UnaryOperator<Message> options) {
    Message message = options.apply(payloads.toMessage(payload));
    return enqueue(queue, message)
        .orElseGet(() -> queues.use(queue, open -> observed.send(open, message)));
  }

  @Override
  public CompletableFuture<SendResult> sendAsync(
      String queue, Object payload, UnaryOperator<Message> options) {
    Message message = options.apply(payloads.toMessage(payload));
    return enqueue(queue, message)
        .map(CompletableFuture::completedFuture)
        .orElseGet(() -> queues.start(queue, open -> observed.sendAsync(open, message)));
  }

  @Override
  public List<SendResult> sendAll(String queue, Collection<?> all) {
    // All are written first, so that a bad one sends none.
    List<CompletableFuture<SendResult>> sends =
        all.stream().map(payloads::toMessage).toList().stream()
            .map(message -> sendAsync(queue, message))
            .toList();
    return sends.stream().map(DefaultOkuriTemplate::join).toList();
  }

  @Override
  public Optional<JobStatus> job(String queue, UUID id) {
    Optional<JobStatus> found = queues.use(queue, open -> open.job(id));
    if (found.isPresent() || outbox.isEmpty()) {
      return found;
    }
    // A relay may have moved it since the first look.
    return isPending(queue, id) ? pending(queue, id) : queues.get(queue).job(id);
  }

  @Override
  public CompletableFuture<Optional<JobStatus>> awaitJob(String queue, UUID id, Duration wait) {
    long end = System.nanoTime() + wait.toNanos();
    return queues.start(
        queue,
        open ->
            relayed(queue, id, end)
                .thenCompose(
                    sent ->
                        sent
                            ? open.awaitJob(id, until(end))
                            : completedFuture(pending(queue, id))));
  }

  @Override
  @SuppressWarnings("unchecked") // The codec was asked for this type.
  public <T> Optional<T> result(JobStatus status, ParameterizedTypeReference<T> type) {
    return status.result().map(bytes -> (T) payloads.read(bytes, type.getType()));
  }

  @Override
  public JobChange cancel(String queue, UUID id) {
    if (!join(relayed(queue, id, System.nanoTime() + RELAY_PATIENCE.toNanos()))) {
      throw new OkuriException(
          "job " + id + " is still in the outbox, so it cannot be cancelled yet");
    }
    return queues.use(queue, open -> open.cancel(id));
  }

  @Override
  public MessageQueue queue(String name) {
    return queues.get(name);
  }

  /** Adds a message to the outbox, if that is on and this thread has a transaction. */
  private Optional<SendResult> enqueue(String queue, Message message) {
    return outbox
        .filter(PendingSends::isInTransaction)
        .map(
            pending -> {
              queues.get(queue); // A misspelt name must fail here, and not in the relay for ever.
              return observed.send(queue, message, traced -> pending.add(queue, traced));
            });
  }

  /** Completes with true once a job is not in the outbox, or with false at {@code end}. */
  private CompletableFuture<Boolean> relayed(String queue, UUID id, long end) {
    if (!isPending(queue, id)) {
      return completedFuture(true);
    } else if (System.nanoTime() - end >= 0 || outbox.orElseThrow().isInTransaction()) {
      // The row may be this transaction's own, which no other thread can see.
      return completedFuture(false);
    }
    return completedFuture(id)
        .thenComposeAsync(
            same -> relayed(queue, id, end),
            CompletableFuture.delayedExecutor(OUTBOX_POLL_MILLIS, MILLISECONDS, outboxPolls));
  }

  private boolean isPending(String queue, UUID id) {
    return outbox.filter(pending -> pending.contains(queue, id)).isPresent();
  }

  private static Optional<JobStatus> pending(String queue, UUID id) {
    return Optional.of(new PendingJobStatus(id, new QueueName(queue)));
  }

  private static Duration until(long end) {
    return Duration.ofNanos(Math.max(0, end - System.nanoTime()));
  }

  private static <T> T join(CompletableFuture<T> future) {
    try {
      return future.join();
    } catch (CompletionException e) {
      throw e.getCause() instanceof RuntimeException cause ? cause : e;
    }
  }
}
