package io.okuri.sqs;

import static io.okuri.sqs.SqsClients.assertRefused;
import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import io.okuri.sqs.state.MemoryBudget;
import java.net.URI;
import java.time.Duration;
import java.util.ArrayList;
import java.util.List;
import java.util.concurrent.CompletableFuture;
import java.util.concurrent.atomic.AtomicBoolean;
import org.junit.jupiter.api.BeforeEach;
import org.junit.jupiter.api.Test;
import software.amazon.awssdk.services.sqs.model.SqsException;

class OperationTest extends BothProtocolsTestBase {
  private static final String SEND = "{\"QueueUrl\":\"jobs\",\"MessageBody\":\"%s\"}";
  private static final String POLL = "{\"QueueUrl\":\"jobs\",\"WaitTimeSeconds\":20}";

  private String url;

  @Override
  SqsGateway.Builder configure(SqsGateway.Builder builder) {
    return builder.memoryBytes(32 << 20);
  }

  @BeforeEach
  void createQueue() {
    url = create("jobs");
  }

  @Test
  void aStopEndsPollsAndAnswersASendOnceItIsDurable() throws Exception {
    RawConnection poll =
        closing(new RawConnection(gateway.uri(), protocol)).post("ReceiveMessage", POLL);
    RawConnection.awaitMetric(gateway.uri(), "okuri_sqs_receives_waiting", 1);
    store.holdWrites();
    RawConnection send =
        closing(new RawConnection(gateway.uri(), protocol))
            .post("SendMessage", SEND.formatted("last"));
    store.awaitHeldWrite();

    CompletableFuture<Void> stopped = CompletableFuture.runAsync(gateway::close);
    assertThat(poll.read().isEmptyReceive()).isTrue();
    Thread.sleep(600); // Long enough for the stop to close connections that it takes for idle.
    assertThat(send.hasAnswer()).isFalse();
    assertThat(stopped).isNotDone();

    store.letWritesGo();
    assertThat(send.read().status()).isEqualTo(200);
    stopped.get();
    assertThat(java.queue("jobs").stats().ready()).isOne();
  }

  @Test
  void sendsAreThrottledWhileTheStoreIsSlowAndNoneThatWasTakenIsLost() throws Exception {
    String body = "x".repeat(1 << 20);
    store.holdWrites();
    List<RawConnection> taken = new ArrayList<>();
    for (int i = 1; i <= 10; i++) {
      taken.add(
          closing(new RawConnection(gateway.uri(), protocol))
              .post("SendMessage", SEND.formatted(body)));
      RawConnection.awaitMetric(
          gateway.uri(),
          "okuri_sqs_memory_bytes",
          i
              * (MemoryBudget.OVERHEAD
                  + 3L * taken.get(0).lengthOf("SendMessage", SEND.formatted(body))));
    }

    assertThatThrownBy(() -> send(url, body))
        .isInstanceOfSatisfying(
            SqsException.class, e -> assertThat(e.isThrottlingException()).isTrue());
    assertRefused("RequestThrottled", () -> receive(url));
    assertThat(RawConnection.get(gateway.uri(), "/health").status()).isEqualTo(200);

    store.letWritesGo();
    for (RawConnection connection : taken) {
      assertThat(connection.read().status()).isEqualTo(200);
    }
    RawConnection.awaitMetric(gateway.uri(), "okuri_sqs_memory_bytes", 0);
    send(url, body);
    assertThat(java.queue("jobs").stats().ready()).isEqualTo(11);
  }

  @Test
  void anOutageShowsInReadinessAndInErrorsThatDoNotDescribeTheStore() throws Exception {
    URI impatient = start(b -> b.node(options.withTimeout(Duration.ofMillis(500)))).uri();
    store.setDown(true);

    assertThat(RawConnection.get(impatient, "/ready").status()).isEqualTo(503);
    assertThat(RawConnection.get(impatient, "/health").status()).isEqualTo(200);
    RawConnection.Answer answer = RawConnection.post(impatient, "SendMessage", SEND.formatted("x"));
    assertThat(answer.code()).isEqualTo("ServiceUnavailable");
    assertThat(answer.body()).doesNotContain("secret-bucket");

    store.setDown(false);
    while (RawConnection.get(impatient, "/ready").status() != 200) {
      Thread.sleep(50);
    }
  }

  @Test
  void aGatewayWhoseLoopRanOutOfMemoryAnswersItsCallAndIsNotReady() throws Exception {
    AtomicBoolean struck = new AtomicBoolean();
    // The loop asks a failure for its cause, which puts the Error in the middle of a step.
    store.failWith(
        new RuntimeException() {
          @Override
          public synchronized Throwable getCause() {
            if (Thread.currentThread().getName().contains("loop") && !struck.getAndSet(true)) {
              throw new OutOfMemoryError("for a moment");
            }
            return null;
          }
        });

    RawConnection.Answer answer = RawConnection.post(gateway.uri(), "ListQueues", "{}");
    store.failWith(null);

    assertThat(answer.status()).isGreaterThanOrEqualTo(500);
    assertThat(RawConnection.get(gateway.uri(), "/ready").status()).isEqualTo(503);
  }

  @Test
  void aGatewayThatCannotServeDoesNotStart() {
    assertThatThrownBy(() -> start(b -> b.port(gateway.uri().getPort())))
        .hasMessageContainingAll("cannot listen", "in use");
    store.setDown(true);
    assertThatThrownBy(() -> start(b -> b.node(options.withTimeout(Duration.ofMillis(200)))))
        .hasMessageContaining("unreachable");
  }

  @Test
  void metricsCountRequestsAndHoldNoClientsText() throws Exception {
    send(url, "x");
    receiveOne(url);
    assertRefused("MissingParameter", () -> send(url, ""));
    RawConnection.post(gateway.uri(), "Made\"Up", "{}");

    assertThat(RawConnection.get(gateway.uri(), "/metrics").body())
        .contains(
            "okuri_sqs_requests_total{action=\"SendMessage\",outcome=\"OK\"} 1.0",
            "okuri_sqs_requests_total{action=\"SendMessage\",outcome=\"MissingParameter\"} 1.0",
            "okuri_sqs_request_seconds_count{action=\"Unsupported\"} 1",
            "okuri_sqs_messages_total{event=\"received\"} 1.0",
            "okuri_commits_total ",
            "okuri_commit_conflicts_total ",
            "okuri_dead_lettered_total 0.0",
            "okuri_peer_forwards_total 0.0",
            "okuri_peer_fallbacks_total 0.0",
            "okuri_coordinator_changes_total 0.0",
            "okuri_peer_faults_total 0.0",
            "okuri_store_requests_seconds_count{kind=\"put\",outcome=\"answered\"}",
            "okuri_store_requests_seconds_count{kind=\"put\",outcome=\"failed\"} 0")
        .doesNotContain("Made", "jobs");
  }
}
