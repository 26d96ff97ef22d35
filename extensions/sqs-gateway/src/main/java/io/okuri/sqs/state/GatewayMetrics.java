package io.okuri.sqs.state;

import static java.nio.charset.StandardCharsets.UTF_8;
import static java.util.Objects.requireNonNull;

import io.okuri.OkuriException;
import io.okuri.OkuriListener;
import io.okuri.QueueName;
import io.okuri.sqs.protocol.HttpReply;
import io.prometheus.metrics.core.datapoints.CounterDataPoint;
import io.prometheus.metrics.core.metrics.Counter;
import io.prometheus.metrics.core.metrics.GaugeWithCallback;
import io.prometheus.metrics.core.metrics.Histogram;
import io.prometheus.metrics.expositionformats.PrometheusTextFormatWriter;
import io.prometheus.metrics.model.registry.PrometheusRegistry;
import java.io.ByteArrayOutputStream;
import java.io.IOException;
import java.io.UncheckedIOException;
import java.time.Duration;
import java.util.EnumMap;
import java.util.Locale;
import java.util.Map;
import java.util.function.LongSupplier;
import org.eclipse.jetty.http.HttpStatus;

/**
 * What the gateway counts. Anyone may read it, so no label comes from a client or names a queue.
 *
 * <p>The node's own metrics are named as okuri-micrometer names them, so that one alert fits both.
 */
public final class GatewayMetrics {
  /** What can happen to a message. */
  public enum Event {
    SENT,
    REPEATED,
    RECEIVED,
    DELETED,
    STALE,
    GIVEN_BACK
  }

  private static final String ANSWERED = "answered";
  private static final String FAILED = "failed";

  private final PrometheusRegistry registry = new PrometheusRegistry();
  private final Counter requests =
      counter("okuri_sqs_requests", "SQS requests", "action", "outcome");
  private final Histogram requestTimes =
      histogram(
          "okuri_sqs_request_seconds", "Time from a request's headers to its reply", "action");
  private final Histogram storeRequests =
      histogram("okuri_store_requests_seconds", "Requests to the store", "kind", "outcome");
  private final Counter commits = counter("okuri_commits", "Commits that this node won");
  private final Counter conflicts =
      counter("okuri_commit_conflicts", "Commits that lost a race and had to be made again");
  private final Counter deadLetters =
      counter("okuri_dead_lettered", "Messages that this node moved to a dead-letter queue");
  private final Counter faults = counter("okuri_faults", "Faults that failed no request");
  private final Counter forwards =
      counter(
          "okuri_peer_forwards", "Batches of sends and settlements that a coordinator committed");
  private final Counter fallbacks =
      counter("okuri_peer_fallbacks", "Commits that this node made itself, though it has peers");
  private final Counter coordinatorChanges =
      counter(
          "okuri_coordinator_changes",
          "Times that this node began to use a coordinator, or became it");
  private final Counter peerFaults =
      counter("okuri_peer_faults", "Times that this node could not use a coordinator");
  private final Map<Event, CounterDataPoint> events = new EnumMap<>(Event.class);

  public GatewayMetrics() {
    Counter messages = counter("okuri_sqs_messages", "Messages, by what happened to them", "event");
    for (Event event : Event.values()) {
      events.put(event, messages.labelValues(label(event)));
    }
    // A series that first appears at 1 has no increase, so an alert would miss the first event.
    for (OkuriListener.Request kind : OkuriListener.Request.values()) {
      storeRequests.initLabelValues(label(kind), ANSWERED);
      storeRequests.initLabelValues(label(kind), FAILED);
    }
  }

  public void count(Event event, int messages) {
    requireNonNull(events.get(event)).inc(messages);
  }

  public void request(String action, String outcome, Duration took) {
    requests.labelValues(action, outcome).inc();
    requestTimes.labelValues(action).observe(seconds(took));
  }

  public void gauge(String name, String help, LongSupplier value) {
    GaugeWithCallback.builder()
        .name(name)
        .help(help)
        .callback(gauge -> gauge.call((double) value.getAsLong()))
        .register(registry);
  }

  public HttpReply scrape() {
    ByteArrayOutputStream text = new ByteArrayOutputStream();
    try {
      PrometheusTextFormatWriter.create().write(text, registry.scrape());
    } catch (IOException e) {
      throw new UncheckedIOException(e);
    }
    return HttpReply.text(
        HttpStatus.OK_200, PrometheusTextFormatWriter.CONTENT_TYPE, text.toString(UTF_8));
  }

  /** Counts what the node does. */
  public OkuriListener listener() {
    return new OkuriListener() {
      @Override
      public void onFault(QueueName queue, OkuriException fault) {
        faults.inc();
      }

      @Override
      public void onDeadLetters(QueueName queue, int messages) {
        deadLetters.inc(messages);
      }

      @Override
      public void onCommit(QueueName queue, boolean won) {
        (won ? commits : conflicts).inc();
      }

      @Override
      public void onPeerForward(QueueName queue) {
        forwards.inc();
      }

      @Override
      public void onPeerFallback(QueueName queue) {
        fallbacks.inc();
      }

      @Override
      public void onCoordinatorChange(String address, boolean thisNode) {
        coordinatorChanges.inc();
      }

      @Override
      public void onPeerFault(OkuriException fault) {
        peerFaults.inc();
      }

      @Override
      public void onRequest(OkuriListener.Request kind, Duration took, boolean failed) {
        storeRequests.labelValues(label(kind), failed ? FAILED : ANSWERED).observe(seconds(took));
      }
    };
  }

  private Counter counter(String name, String help, String... labels) {
    return Counter.builder()
        .name(name)
        .help(help)
        .labelNames(labels)
        .withoutExemplars()
        .register(registry);
  }

  private Histogram histogram(String name, String help, String... labels) {
    return Histogram.builder()
        .name(name)
        .help(help)
        .labelNames(labels)
        .classicOnly()
        .classicUpperBounds(0.005, 0.01, 0.025, 0.05, 0.1, 0.25, 0.5, 1, 2.5, 5, 10, 25)
        .withoutExemplars()
        .register(registry);
  }

  private static String label(Enum<?> value) {
    return value.name().toLowerCase(Locale.ROOT);
  }

  private static double seconds(Duration duration) {
    return duration.toNanos() / 1e9;
  }
}
