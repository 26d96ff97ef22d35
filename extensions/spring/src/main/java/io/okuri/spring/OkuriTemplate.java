package io.okuri.spring;

import io.okuri.JobChange;
import io.okuri.JobStatus;
import io.okuri.Message;
import io.okuri.MessageQueue;
import io.okuri.QueueNotFoundException;
import io.okuri.SendResult;
import java.time.Duration;
import java.util.Collection;
import java.util.List;
import java.util.Optional;
import java.util.UUID;
import java.util.concurrent.CompletableFuture;
import java.util.function.UnaryOperator;
import org.springframework.core.ParameterizedTypeReference;

/**
 * Sends objects as jobs, and follows them. Thread-safe.
 *
 * <pre>{@code
 * UUID id = okuri.send("ocr", new Scan(url), message -> message.withTenant("acme")).id();
 * Optional<Text> text = okuri.result("ocr", id, Text.class);
 * }</pre>
 *
 * <p>A payload is sent as JSON, but a {@code String}, a {@code byte[]} or a {@link Message} as it
 * is. With the outbox on, a send inside a transaction commits or rolls back with it.
 *
 * <p>A queue is created only if a worker or a property names it. For any other that does not exist,
 * each method throws {@link QueueNotFoundException}. A queue that is deleted while the application
 * runs is opened again. But {@link #sendAll} and the methods that return a future fail first, once.
 */
public interface OkuriTemplate {
  /** Sends a payload, and returns once it is durable or is part of the transaction. */
  default SendResult send(String queue, Object payload) {
    return send(queue, payload, UnaryOperator.identity());
  }

  /** As {@link #send(String, Object)}, with a function that sets the message's options. */
  SendResult send(String queue, Object payload, UnaryOperator<Message> options);

  /** Starts a {@link #send(String, Object)}. */
  default CompletableFuture<SendResult> sendAsync(String queue, Object payload) {
    return sendAsync(queue, payload, UnaryOperator.identity());
  }

  /** Starts a {@link #send(String, Object, UnaryOperator)}. */
  CompletableFuture<SendResult> sendAsync(
      String queue, Object payload, UnaryOperator<Message> options);

  /** Sends payloads together, which is much quicker than one by one. Some may fail and not all. */
  List<SendResult> sendAll(String queue, Collection<?> payloads);

  /** As {@link MessageQueue#job}. A job that is still in the outbox is queued. */
  Optional<JobStatus> job(String queue, UUID id);

  /** As {@link MessageQueue#awaitJob}. */
  CompletableFuture<Optional<JobStatus>> awaitJob(String queue, UUID id, Duration wait);

  /** A job's result, if it has succeeded with one. */
  default <T> Optional<T> result(String queue, UUID id, Class<T> type) {
    return job(queue, id).flatMap(status -> result(status, type));
  }

  /** The result that a status has, if any. */
  default <T> Optional<T> result(JobStatus status, Class<T> type) {
    return result(status, ParameterizedTypeReference.<T>forType(type));
  }

  /** As {@link #result(JobStatus, Class)}, for a generic type. */
  <T> Optional<T> result(JobStatus status, ParameterizedTypeReference<T> type);

  /**
   * As {@link MessageQueue#cancel}. For a job that is still in the outbox, it waits for the relay.
   */
  JobChange cancel(String queue, UUID id);

  /** The queue itself, for all else. */
  MessageQueue queue(String name);
}
