package io.okuri.micrometer;

import static java.util.Objects.requireNonNull;

import io.micrometer.observation.Observation;
import io.micrometer.observation.ObservationRegistry;
import io.micrometer.observation.transport.Kind;
import io.micrometer.observation.transport.ReceiverContext;
import io.micrometer.observation.transport.SenderContext;
import io.okuri.Handler;
import io.okuri.HandlerInterceptor;
import io.okuri.Job;
import io.okuri.Message;
import io.okuri.MessageQueue;
import io.okuri.RetryLaterException;
import io.okuri.SendResult;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.concurrent.CompletableFuture;
import java.util.concurrent.CompletionException;
import java.util.concurrent.CompletionStage;
import java.util.concurrent.ExecutionException;
import org.jspecify.annotations.Nullable;

/**
 * Makes an {@link Observation} of a send, named {@code okuri.send}, and of each call of a handler,
 * named {@code okuri.process}.
 *
 * <pre>{@code
 * OkuriObservations observed = new OkuriObservations(registry);
 * observed.send(invoices, Message.of(json));
 * invoices.worker(this::email).intercept(observed.interceptor()).start();
 * }</pre>
 *
 * <p>If the registry traces, its propagator's fields, such as W3C's {@code traceparent}, travel as
 * attributes of the message, and every attempt's span is a child of the send's. A message that has
 * no room for more attributes is sent without them. Thread-safe.
 */
public final class OkuriObservations {
  private static final String SYSTEM = "okuri";

  private final ObservationRegistry registry;

  /** Observations in {@code registry}. */
  public OkuriObservations(ObservationRegistry registry) {
    this.registry = requireNonNull(registry);
  }

  /** An observed {@link MessageQueue#send}. */
  public SendResult send(MessageQueue queue, Message message) {
    return send(queue.name().value(), message, queue::send);
  }

  /**
   * Observes any other way of sending, such as an outbox. If {@code sender} returns a {@link
   * CompletionStage}, the observation lasts until that completes.
   *
   * @param sender is given the message with its trace attached
   */
  public <T, E extends Exception> T send(
      String queue, Message message, Observation.CheckedFunction<Message, T, E> sender) throws E {
    Map<String, String> fields = new HashMap<>();
    SenderContext<Map<String, String>> context =
        new SenderContext<>((carrier, name, value) -> fields.put(name, value), Kind.PRODUCER);
    context.setCarrier(fields);
    context.setRemoteServiceName(SYSTEM);
    return observe(
        observation("send", queue, context), List.of(), () -> sender.apply(with(message, fields)));
  }

  /** An observed {@link MessageQueue#sendAsync}. */
  public CompletableFuture<SendResult> sendAsync(MessageQueue queue, Message message) {
    return send(queue.name().value(), message, queue::sendAsync);
  }

  /**
   * Observes each call of a worker's handler. Its failure, or the first {@link Job#fail}, is the
   * observation's error, unless that is a {@link RetryLaterException}. A batch has one observation,
   * which continues its first message's trace.
   */
  public HandlerInterceptor interceptor() {
    return call ->
        observe(
            processing(call.jobs().get(0).queue().value(), call.jobs()),
            call.jobs(),
            call::proceed);
  }

  /** A handler whose calls are observed as the {@link #interceptor} would observe them. */
  @SuppressWarnings("overloads")
  public Handler.Returning<Job> handler(MessageQueue queue, Handler<Job> handler) {
    requireNonNull(handler);
    String name = queue.name().value();
    return job ->
        observe(processing(name, List.of(job)), List.of(job), () -> Handler.begin(handler, job));
  }

  /** As {@link #handler(MessageQueue, Handler)}, lasting until a returned future completes. */
  @SuppressWarnings("overloads")
  public Handler.Returning<Job> handler(MessageQueue queue, Handler.Returning<Job> handler) {
    return handler(queue, (Handler<Job>) handler);
  }

  private Observation processing(String queue, List<Job> jobs) {
    Job message = jobs.get(0);
    ReceiverContext<Map<String, String>> context = new ReceiverContext<>(Map::get, Kind.CONSUMER);
    context.setCarrier(message.attributes());
    context.setRemoteServiceName(SYSTEM);
    return observation("process", queue, context)
        .highCardinalityKeyValue("messaging.message.id", message.id().toString())
        .highCardinalityKeyValue("messaging.batch.message_count", Integer.toString(jobs.size()))
        .highCardinalityKeyValue("okuri.attempt", Integer.toString(message.attempt()));
  }

  private Observation observation(String operation, String queue, Observation.Context context) {
    return Observation.createNotStarted(SYSTEM + "." + operation, () -> context, registry)
        .contextualName(operation + " " + queue)
        .lowCardinalityKeyValue("queue", queue)
        .highCardinalityKeyValue("messaging.system", SYSTEM);
  }

  /** Gives back the action's own stage, not a dependent one, so that cancelling it still works. */
  @SuppressWarnings({"try", "FutureReturnValueIgnored"})
  private static <T, E extends Exception> T observe(
      Observation observation, List<Job> jobs, Action<T, E> action) throws E {
    observation.start();
    T result;
    try (Observation.Scope scope = observation.openScope()) {
      result = action.run();
    } catch (Throwable failure) {
      end(observation, failure);
      throw failure;
    }
    if (result instanceof CompletionStage<?> stage) {
      stage.whenComplete(
          (value, failure) ->
              end(
                  observation,
                  jobs.stream()
                      .flatMap(job -> job.failure().stream())
                      .findFirst()
                      .orElse(failure)));
    } else {
      observation.stop();
    }
    return result;
  }

  private static void end(Observation observation, @Nullable Throwable failure) {
    Throwable cause = failure;
    while ((cause instanceof CompletionException || cause instanceof ExecutionException)
        && cause.getCause() != null) {
      cause = cause.getCause();
    }
    if (cause != null && !(cause instanceof RetryLaterException)) {
      observation.error(cause);
    }
    observation.stop();
  }

  private static Message with(Message message, Map<String, String> fields) {
    try {
      return message.withAttributes(fields);
    } catch (IllegalArgumentException noRoom) {
      return message; // Turning tracing on must not make a send fail.
    }
  }

  private interface Action<T, E extends Exception> {
    T run() throws E;
  }
}
