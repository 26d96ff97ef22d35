package io.okuri.sqs;

import static io.okuri.sqs.SqsClients.assertRefused;
import static java.nio.charset.StandardCharsets.UTF_8;
import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import io.okuri.sqs.protocol.Json;
import io.okuri.sqs.state.MemoryBudget;
import java.io.IOException;
import java.net.SocketException;
import java.net.URI;
import java.time.Duration;
import java.util.List;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.ValueSource;

class BadRequestsTest extends GatewayTestBase {
  private static final String UNSUPPORTED = "AWS.SimpleQueueService.UnsupportedOperation";

  private record Bad(String what, String json, String code) {}

  private static List<Bad> badSends() {
    String start = "{\"QueueUrl\":\"jobs\",\"MessageBody\":";
    return List.of(
        new Bad("empty", "", "MalformedInput"),
        new Bad("no object", "[]", "MalformedInput"),
        new Bad("cut short", start + "\"private", "MalformedInput"),
        new Bad("bare word", start + "private}", "MalformedInput"),
        new Bad("trailing text", start + "\"x\"}{}", "MalformedInput"),
        new Bad("repeated name", start + "\"x\",\"MessageBody\":\"y\"}", "MalformedInput"),
        new Bad("wrong type", start + "7}", "MalformedInput"),
        new Bad("deep", start + "[".repeat(100_000), "MalformedInput"),
        new Bad("wide", start + "\"x\",\"y\":[" + "{},".repeat(100_000) + "{}]}", "MalformedInput"),
        new Bad(
            "long number",
            start + "\"x\",\"DelaySeconds\":" + "9".repeat(100_000) + "}",
            "MalformedInput"),
        new Bad("fraction", start + "\"x\",\"DelaySeconds\":1.5}", "InvalidParameterValue"),
        new Bad("half a character", start + "\"\\ud83d\"}", "InvalidMessageContents"),
        new Bad("null", start + "null}", "MissingParameter"),
        new Bad("no queue's URL", "{\"QueueUrl\":\"a/\\n\\\"..\"}", "InvalidAddress"),
        new Bad(
            "oversized",
            start + "\"" + "x".repeat(8 << 20) + "\"}",
            "RequestEntityTooLargeException"));
  }

  @Test
  void aBadBodyGetsSqsErrorAndHarmsNeitherTheQueueNorTheConnection() throws IOException {
    String url = create("jobs");
    RawConnection connection = closing(new RawConnection(gateway.uri()));

    for (Bad bad : badSends()) {
      RawConnection.Answer answer = connection.post("SendMessage", bad.json()).read();
      assertThat(answer.code()).as(bad.what()).isEqualTo(bad.code());
      assertThat(Json.parse(answer.body().getBytes(UTF_8)).text("message"))
          .doesNotContain("private", "\n");
    }
    assertThat(receive(url)).isEmpty();
  }

  @Test
  void aHugeBodyIsRefusedBeforeItIsSent() throws IOException {
    assertThat(
            closing(new RawConnection(gateway.uri())).head("SendMessage", 1L << 40).read().status())
        .isEqualTo(413);
  }

  @Test
  void aChunkedBodyHasTheSameLimit() throws IOException {
    RawConnection connection =
        closing(new RawConnection(gateway.uri()))
            .start("POST /", "X-Amz-Target: AmazonSQS.ListQueues", "Transfer-Encoding: chunked");

    assertThat(
            connection.write("800000\r\n" + " ".repeat(8 << 20) + "\r\n0\r\n\r\n").read().status())
        .isEqualTo(413);
  }

  @Test
  void badHttpGetsSqsError() throws IOException {
    assertThat(closing(new RawConnection(gateway.uri())).write("nonsense\r\n\r\n").read().code())
        .isEqualTo("MalformedInput");
    assertThat(
            RawConnection.post(gateway.uri(), "ListQueues", "{}", "Padding: " + "x".repeat(9_000))
                .status())
        .isEqualTo(413);
  }

  @Test
  void stalledBodiesHoldNoThread() throws IOException {
    for (int i = 0; i < 100; i++) {
      closing(new RawConnection(gateway.uri())).head("SendMessage", 1 << 20).write("{");
    }
    String url = create("jobs");
    send(url, "served");

    assertThat(receiveBodies(url)).containsExactly("served");
  }

  @Test
  void largeBodiesThatStallLeaveRoomForOtherRequests() throws Exception {
    URI small = start(b -> b.memoryBytes(32 << 20).clientTimeout(Duration.ofMinutes(2))).uri();
    String most = " ".repeat(6 << 20);
    RawConnection first =
        closing(new RawConnection(small)).head("ListQueues", most.length() + 2).write(most);
    long held = MemoryBudget.OVERHEAD + 3L * most.length();
    RawConnection.awaitMetric(small, "okuri_sqs_memory_bytes", held);

    assertThat(RawConnection.post(small, "ListQueues", " ".repeat(2 << 20) + "{}").code())
        .isEqualTo("RequestThrottled");
    assertThat(RawConnection.post(small, "ListQueues", "{}").status()).isEqualTo(200);
    assertThat(first.write("{}").read().status()).isEqualTo(200);
    RawConnection.awaitMetric(small, "okuri_sqs_memory_bytes", 0);
    assertThat(RawConnection.post(small, "ListQueues", most + "{}").status()).isEqualTo(200);
  }

  @Test
  void aSlowBodyTimesOut() throws Exception {
    URI impatient = start(b -> b.clientTimeout(Duration.ofSeconds(2))).uri();

    assertThat(
            closing(new RawConnection(impatient)).head("SendMessage", 100).write("{").read().code())
        .isEqualTo("RequestTimeoutException");
    RawConnection.awaitMetric(impatient, "okuri_sqs_memory_bytes", 0);
  }

  @ParameterizedTest
  @ValueSource(booleans = {false, true})
  void headersThatTrickleLoseTheirConnection(boolean afterAGoodRequest) throws Exception {
    URI impatient = start(b -> b.clientTimeout(Duration.ofSeconds(2))).uri();
    RawConnection idle = closing(new RawConnection(impatient));
    idle.post("ListQueues", "{}").read();
    RawConnection slow = closing(new RawConnection(impatient));
    if (afterAGoodRequest) {
      slow.post("ListQueues", "{}").read();
    }

    slow.write("POST / HTTP/1.1\r\nPadding: ");
    assertThatThrownBy(
            () -> {
              while (true) {
                slow.write("x");
                Thread.sleep(50);
              }
            })
        .isInstanceOf(SocketException.class);
    assertThat(idle.post("ListQueues", "{}").read().status()).isEqualTo(200);
  }

  @Test
  void permissionsAreUnsupportedAndOtherActionsAreInvalid() throws IOException {
    assertRefused(UNSUPPORTED, () -> sqs.removePermission(r -> r.queueUrl("jobs").label("x")));
    assertThat(RawConnection.post(gateway.uri(), "MadeUp", "{}").code()).isEqualTo("InvalidAction");
  }

  @ParameterizedTest
  @ValueSource(
      strings = {
        "Origin: https://page.test",
        "Origin: null",
        "Sec-Fetch-Site: cross-site",
        "Host: rebound.test",
        "Host: 127.0.0.1.rebound.test"
      })
  void withNoKeysAWebPageIsRefused(String header) throws IOException {
    assertThat(
            RawConnection.post(gateway.uri(), "CreateQueue", "{\"QueueName\":\"q\"}", header)
                .code())
        .isEqualTo("AccessDenied");
    assertThat(RawConnection.get(gateway.uri(), "/metrics", header).status()).isEqualTo(403);
    assertThat(java.queues()).isEmpty();
  }

  @Test
  void withNoKeysOnlyLoopbackIsBound() {
    // Were the address let through, the bad store URL would still keep anything from being bound.
    assertThatThrownBy(() -> SqsGateway.builder().host("0.0.0.0").start("nowhere:"))
        .hasMessageContaining("no access keys");
  }

  @Test
  void withNoKeysOnlyALoopbackProxyIsServed() {
    assertThatThrownBy(() -> start(b -> b.publicUrl(URI.create("https://queues.test/sqs"))))
        .hasMessageContainingAll("no access keys", "public URL");
  }
}
