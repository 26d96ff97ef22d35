package io.okuri.micrometer;

import static java.util.function.Function.identity;
import static java.util.stream.Collectors.toMap;
import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatIllegalArgumentException;

import io.micrometer.observation.ObservationHandler.FirstMatchingCompositeObservationHandler;
import io.micrometer.observation.ObservationRegistry;
import io.micrometer.tracing.handler.PropagatingReceiverTracingObservationHandler;
import io.micrometer.tracing.handler.PropagatingSenderTracingObservationHandler;
import io.micrometer.tracing.otel.bridge.OtelCurrentTraceContext;
import io.micrometer.tracing.otel.bridge.OtelPropagator;
import io.micrometer.tracing.otel.bridge.OtelTracer;
import io.okuri.Handler;
import io.okuri.Job;
import io.okuri.Message;
import io.okuri.MessageQueue;
import io.okuri.Okuri;
import io.okuri.OkuriOptions;
import io.okuri.PermanentFailureException;
import io.okuri.QueueOptions;
import io.okuri.QueuedMessage;
import io.okuri.RedriveOptions;
import io.okuri.RetryLaterException;
import io.okuri.local.MemoryStore;
import io.opentelemetry.api.common.AttributeKey;
import io.opentelemetry.api.trace.Span;
import io.opentelemetry.api.trace.SpanKind;
import io.opentelemetry.api.trace.StatusCode;
import io.opentelemetry.api.trace.Tracer;
import io.opentelemetry.api.trace.propagation.W3CTraceContextPropagator;
import io.opentelemetry.context.propagation.ContextPropagators;
import io.opentelemetry.sdk.testing.exporter.InMemorySpanExporter;
import io.opentelemetry.sdk.trace.SdkTracerProvider;
import io.opentelemetry.sdk.trace.data.SpanData;
import io.opentelemetry.sdk.trace.export.SimpleSpanProcessor;
import java.io.IOException;
import java.time.Duration;
import java.util.List;
import java.util.Map;
import java.util.concurrent.CompletableFuture;
import java.util.concurrent.CopyOnWriteArrayList;
import java.util.concurrent.FutureTask;
import java.util.concurrent.atomic.AtomicBoolean;
import java.util.stream.IntStream;
import org.junit.jupiter.api.AfterEach;
import org.junit.jupiter.api.Test;

/** Runs on OpenTelemetry's own tracer and W3C propagator. */
class OkuriObservationsTest {
  private final InMemorySpanExporter exporter = InMemorySpanExporter.create();
  private final SdkTracerProvider tracing =
      SdkTracerProvider.builder().addSpanProcessor(SimpleSpanProcessor.create(exporter)).build();
  private final OkuriObservations observed = new OkuriObservations(registryOn(tracing.get("test")));
  private final Okuri okuri =
      Okuri.open(new MemoryStore(), OkuriOptions.defaults().withLinger(Duration.ZERO));
  private final MessageQueue jobs =
      okuri.openOrCreate("jobs", QueueOptions.none().withMaxAttempts(2));

  @AfterEach
  void close() {
    okuri.close();
    tracing.close();
  }

  @Test
  void attributesAndTheTraceSurviveRetryDeadLetteringAndRedrive() {
    observed.send(
        jobs, Message.of("a").withAttribute("tenant", "acme").withAttribute("correlation", "送り-7"));
    SpanData send = spans("send jobs").get(0);
    Map<String, String> sent = jobs.peek().findFirst().orElseThrow().attributes();
    List<Map<String, String>> attributes = new CopyOnWriteArrayList<>();
    List<String> tracesInHandler = new CopyOnWriteArrayList<>();
    Handler<Job> failingTwice =
        observed.handler(
            jobs,
            job -> {
              attributes.add(job.attributes());
              tracesInHandler.add(Span.current().getSpanContext().getTraceId());
              if (attributes.size() <= 2) {
                throw new IOException("not yet");
              }
            });

    work(failingTwice);
    MessageQueue dead = okuri.queue("jobs-dlq");
    QueuedMessage deadLetter = dead.peek().findFirst().orElseThrow();
    dead.admin().redrive(RedriveOptions.toSource());
    work(failingTwice);

    assertThat(sent)
        .containsOnlyKeys("tenant", "correlation", "traceparent")
        .containsEntry("tenant", "acme")
        .containsEntry("correlation", "送り-7");
    assertThat(sent.get("traceparent"))
        .startsWith("00-" + send.getTraceId() + "-" + send.getSpanId() + "-");
    assertThat(deadLetter.attributes()).isEqualTo(sent);
    assertThat(attributes).hasSize(3).containsOnly(sent);
    assertThat(tracesInHandler).containsOnly(send.getTraceId());
    assertThat(send.getKind()).isEqualTo(SpanKind.PRODUCER);
    List<SpanData> attempts = spans("process jobs");
    assertThat(attempts).extracting(SpanData::getKind).containsOnly(SpanKind.CONSUMER);
    assertThat(attempts).extracting(SpanData::getParentSpanId).containsOnly(send.getSpanId());
    assertThat(attempts)
        .extracting(span -> span.getAttributes().get(AttributeKey.stringKey("okuri.attempt")))
        .containsExactly("1", "2", "1");
    assertThat(attempts)
        .extracting(OkuriObservationsTest::failed)
        .containsExactly(true, true, false);
  }

  @Test
  void aHandlersStageIsHandedToTheWorkerAndEndsTheSpan() throws Exception {
    CompletableFuture<Void> stage = new CompletableFuture<>();

    Object result = observed.handler(jobs, job -> stage).start(aJob());

    assertThat(result).isSameAs(stage);
    assertThat(spans("process jobs")).isEmpty();
    assertThat(Span.current().getSpanContext().isValid()).isFalse();
    stage.completeExceptionally(new IOException("late"));
    assertThat(spans("process jobs")).singleElement().matches(OkuriObservationsTest::failed);
  }

  @Test
  void aPlainFutureThatFailsFailsTheSpanAndTheJob() {
    FutureTask<Void> future =
        new FutureTask<>(
            () -> {
              throw new IOException("no");
            });
    future.run();
    jobs.send(Message.of("a"));

    work(observed.handler(jobs, job -> future));

    assertThat(jobs.stats().deadLetters()).isEqualTo(1);
    assertThat(spans("process jobs")).hasSize(2).allMatch(OkuriObservationsTest::failed);
  }

  @Test
  void retryingLaterIsNoError() {
    jobs.send(Message.of("a"));
    AtomicBoolean first = new AtomicBoolean(true);

    work(
        observed.handler(
            jobs,
            job -> {
              if (first.getAndSet(false)) {
                throw new RetryLaterException(Duration.ZERO);
              }
            }));

    assertThat(spans("process jobs")).hasSize(2).noneMatch(OkuriObservationsTest::failed);
  }

  @Test
  void aGarbledTraceparentStartsANewTrace() {
    jobs.send(Message.of("a").withAttribute("traceparent", "nonsense"));

    work(observed.handler(jobs, job -> {}));

    assertThat(spans("process jobs"))
        .singleElement()
        .matches(span -> !span.getParentSpanContext().isValid() && !failed(span));
  }

  @Test
  void anAsynchronousSendCarriesItsTrace() {
    observed.sendAsync(jobs, Message.of("a")).join();
    String traceparent = jobs.peek().findFirst().orElseThrow().attributes().get("traceparent");
    okuri.close(); // Waits for the callback that ends the span.

    assertThat(traceparent).contains(spans("send jobs").get(0).getSpanId());
  }

  @Test
  void anotherSenderIsGivenTheTracedMessage() {
    Message traced = observed.send("elsewhere", Message.of("a"), message -> message);

    assertThat(traced.attributes().get("traceparent"))
        .contains(spans("send elsewhere").get(0).getSpanId());
  }

  @Test
  void aRefusedSendThrowsAndFailsItsSpan() {
    assertThatIllegalArgumentException()
        .isThrownBy(() -> observed.send(jobs, Message.of("a").withGroup("g")));

    assertThat(spans("send jobs")).singleElement().matches(OkuriObservationsTest::failed);
  }

  @Test
  void aMessageWithNoRoomIsSentUntraced() {
    Map<String, String> full =
        IntStream.range(0, Message.MAX_ATTRIBUTES)
            .mapToObj(i -> "a" + i)
            .collect(toMap(identity(), identity()));

    observed.send(jobs, Message.of("a").withAttributes(full));

    assertThat(jobs.peek().findFirst().orElseThrow().attributes()).isEqualTo(full);
  }

  @Test
  void withoutTracingNothingIsAdded() {
    OkuriObservations none = new OkuriObservations(ObservationRegistry.NOOP);
    List<Map<String, String>> attributes = new CopyOnWriteArrayList<>();

    none.send(jobs, Message.of("a"));
    work(none.handler(jobs, job -> attributes.add(job.attributes())));

    assertThat(attributes).containsExactly(Map.of());
  }

  private Job aJob() {
    CompletableFuture<Job> seen = new CompletableFuture<>();
    jobs.send(Message.of("a"));
    work(seen::complete);
    return seen.join();
  }

  private void work(Handler<Job> handler) {
    jobs.worker(handler).backoff(Duration.ZERO, Duration.ZERO).untilEmpty().run();
  }

  private List<SpanData> spans(String name) {
    return exporter.getFinishedSpanItems().stream()
        .filter(span -> span.getName().equals(name))
        .toList();
  }

  private static boolean failed(SpanData span) {
    return span.getStatus().getStatusCode() == StatusCode.ERROR;
  }

  private static ObservationRegistry registryOn(Tracer otel) {
    OtelTracer tracer = new OtelTracer(otel, new OtelCurrentTraceContext(), event -> {});
    OtelPropagator w3c =
        new OtelPropagator(
            ContextPropagators.create(W3CTraceContextPropagator.getInstance()), otel);
    ObservationRegistry registry = ObservationRegistry.create();
    registry
        .observationConfig()
        .observationHandler(
            new FirstMatchingCompositeObservationHandler(
                new PropagatingSenderTracingObservationHandler<>(tracer, w3c),
                new PropagatingReceiverTracingObservationHandler<>(tracer, w3c)));
    return registry;
  }

  @Test
  void theInterceptorGivesABatchOneSpanWhichAFailedJobFails() {
    observed.send(jobs, Message.of("a"));
    jobs.send(Message.of("b"));

    jobs.batchWorker(
            10,
            batch -> {
              batch.get(1).fail(new PermanentFailureException("no"));
            })
        .intercept(observed.interceptor())
        .untilEmpty()
        .run();

    SpanData process = spans("process jobs").get(0);
    assertThat(spans("process jobs")).singleElement().matches(OkuriObservationsTest::failed);
    assertThat(process.getTraceId()).isEqualTo(spans("send jobs").get(0).getTraceId());
    assertThat(process.getAttributes().get(AttributeKey.stringKey("messaging.batch.message_count")))
        .isEqualTo("2");
  }
}
