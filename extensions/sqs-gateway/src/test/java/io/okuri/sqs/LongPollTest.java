package io.okuri.sqs;

import static org.assertj.core.api.Assertions.assertThat;

import io.okuri.Message;
import java.io.IOException;
import java.net.SocketException;
import java.net.URI;
import java.time.Duration;
import java.util.Map;
import org.junit.jupiter.api.BeforeEach;
import org.junit.jupiter.api.Test;

class LongPollTest extends BothProtocolsTestBase {
  private static final String POLL = "{\"QueueUrl\":\"jobs\",\"WaitTimeSeconds\":20}";
  private static final String WAITING = "okuri_sqs_receives_waiting";

  private String url;

  @BeforeEach
  void createQueue() {
    url = create("jobs", Map.of("ReceiveMessageWaitTimeSeconds", "20"));
  }

  @Test
  void aPollWaitsAsItsQueueSaysAndWakesForAnotherNodesSend() throws Exception {
    RawConnection poll = waiting("{\"QueueUrl\":\"jobs\"}");
    java.queue("jobs").send(Message.of("awaited"));

    assertThat(poll.read().body()).contains("awaited");
  }

  @Test
  void aConnectionServesAgainAfterAPollThatRanOut() throws Exception {
    RawConnection connection = closing(new RawConnection(gateway.uri(), protocol));

    assertThat(connection.post("ReceiveMessage", POLL.replace("20", "2")).read().isEmptyReceive())
        .isTrue();
    assertThat(connection.post("ListQueues", "{}").read().body()).contains(url);
  }

  @Test
  void aPollIsChargedForTheNamesThatItKeeps() throws Exception {
    waiting(
        "{\"QueueUrl\":\"jobs\",\"MessageAttributeNames\":[" + "\"a\",".repeat(4_000) + "\"a\"]}");

    assertThat(RawConnection.metric(gateway.uri(), "okuri_sqs_memory_bytes"))
        .isGreaterThan(4_000 * 48);
  }

  @Test
  void aPollEndsWhenItsClientGoes() throws Exception {
    waiting(POLL).hangUp();
    RawConnection.awaitMetric(gateway.uri(), WAITING, 0);
    RawConnection.awaitMetric(gateway.uri(), "okuri_sqs_memory_bytes", 0);
    send(url, "kept");

    assertThat(receiveBodies(url)).containsExactly("kept");
  }

  @Test
  void whatWasClaimedForAClientThatHasGoneComesBackWithNoAttemptSpent() throws Exception {
    send(url, "kept");
    store.holdWrites();
    RawConnection poll = waiting(POLL);
    store.awaitHeldWrite();
    poll.hangUp();
    store.letWritesGo();

    // The clock stands still, so no visibility timeout can be what brings it back.
    assertThat(receiveOne(url).attributesAsStrings()).containsEntry("ApproximateReceiveCount", "1");
  }

  @Test
  void whatCouldNotBeWrittenComesBack() throws Exception {
    java.queue("jobs").send(Message.of("x".repeat(15 << 20)));
    RawConnection poll =
        closing(new RawConnection(gateway.uri(), protocol)).post("ReceiveMessage", POLL);
    assertThat(poll.line()).contains("200");
    poll.hangUp();

    assertThat(receiveOne(url).attributesAsStrings()).containsEntry("ApproximateReceiveCount", "1");
  }

  @Test
  void aClientThatDoesNotReadItsReplyLosesIt() throws Exception {
    java.queue("jobs").send(Message.of("x".repeat(15 << 20)));
    URI impatient = start(b -> b.clientTimeout(Duration.ofMillis(200))).uri();
    while (!beginsAReply(impatient)) {
      // On a slow machine, the request itself may be what comes too late.
    }

    assertThat(receiveOne(url).attributesAsStrings()).containsEntry("ApproximateReceiveCount", "1");
  }

  @Test
  void aRequestThatIsPipelinedBehindAPollIsNeverMisread() throws Exception {
    RawConnection poll = waiting(POLL).post("ListQueues", "{}");
    send(url, "awaited");

    RawConnection.Answer answer = poll.read();
    assertThat(answer.body()).contains("awaited");
    assertThat(answer.headers()).containsEntry("connection", "close");
  }

  @Test
  void aPollLearnsThatItsQueueWasDeleted() throws Exception {
    RawConnection poll = waiting(POLL);
    java.queue("jobs").admin().delete();

    assertThat(poll.read().code()).isEqualTo("AWS.SimpleQueueService.NonExistentQueue");
  }

  private boolean beginsAReply(URI gateway) throws IOException {
    try {
      return closing(new RawConnection(gateway, protocol))
          .post("ReceiveMessage", POLL)
          .line()
          .contains("200");
    } catch (SocketException cutOff) {
      return false;
    }
  }

  private RawConnection waiting(String json) throws Exception {
    RawConnection connection =
        closing(new RawConnection(gateway.uri(), protocol)).post("ReceiveMessage", json);
    RawConnection.awaitMetric(gateway.uri(), WAITING, 1);
    return connection;
  }
}
