package io.okuri.sqs;

import static io.okuri.sqs.SqsClients.assertRefused;
import static org.assertj.core.api.Assertions.assertThat;

import java.time.Duration;
import java.util.Collections;
import java.util.HashSet;
import java.util.List;
import java.util.Map;
import java.util.Set;
import java.util.concurrent.Callable;
import java.util.concurrent.ExecutorService;
import java.util.concurrent.Executors;
import java.util.concurrent.Future;
import java.util.stream.IntStream;
import org.junit.jupiter.api.Test;
import software.amazon.awssdk.services.sqs.model.Message;
import software.amazon.awssdk.services.sqs.model.SendMessageBatchRequestEntry;
import software.amazon.awssdk.services.sqs.model.SendMessageBatchResultEntry;
import software.amazon.awssdk.services.sqs.model.SendMessageResponse;

class FifoTest extends BothProtocolsTestBase {
  @Test
  void aGroupIsDeliveredInOrderToOneReceiverAtATime() {
    String url = fifo("ContentBasedDeduplication", "true");
    List<String> bodies = List.of("a", "b", "c", "d", "e", "f", "g", "h", "i", "j");
    List<SendMessageBatchRequestEntry> entries =
        SqsClients.entries(bodies).stream()
            .map(e -> e.toBuilder().messageGroupId("g").build())
            .toList();
    List<String> numbers =
        sqs.sendMessageBatch(r -> r.queueUrl(url).entries(entries)).successful().stream()
            .map(SendMessageBatchResultEntry::sequenceNumber)
            .toList();
    assertThat(numbers.stream().map(Long::valueOf).toList())
        .hasSize(10)
        .isSorted()
        .doesNotHaveDuplicates();

    Message first = sqs.receiveMessage(r -> r.queueUrl(url)).messages().get(0);
    assertThat(receive(url)).isEmpty();
    sqs.deleteMessage(r -> r.queueUrl(url).receiptHandle(first.receiptHandle()));

    List<Message> rest = receive(url);
    assertThat(rest).extracting(Message::body).isEqualTo(bodies.subList(1, 10));
    assertThat(rest)
        .extracting(m -> m.attributesAsStrings().get("SequenceNumber"))
        .isEqualTo(numbers.subList(1, 10));
  }

  @Test
  void equalBodiesAreOneMessageForFiveMinutes() {
    String url = fifo("ContentBasedDeduplication", "true");
    SendMessageResponse first = send(url, "abc", "g", null);
    SendMessageResponse repeat = send(url, "abc", "other", null);

    assertThat(repeat.messageId()).isEqualTo(first.messageId());
    assertThat(repeat.sequenceNumber()).isEqualTo(first.sequenceNumber());
    assertThat(receiveOne(url).attributesAsStrings())
        .containsEntry("MessageGroupId", "g")
        .containsEntry(
            "MessageDeduplicationId",
            "ba7816bf8f01cfea414140de5dae2223b00361a396177a9cb410ff61f20015ad");
    assertThat(send(url, "abc", "g", "explicit").messageId()).isNotEqualTo(first.messageId());
    clock.advance(Duration.ofMinutes(6));
    assertThat(send(url, "abc", "g", null).messageId()).isNotEqualTo(first.messageId());
  }

  @Test
  void dedupIdsCanBelongToAGroup() {
    String url = fifo("DeduplicationScope", "messageGroup");
    send(url, "first", "g", "id");
    send(url, "repeat", "g", "id");
    send(url, "second", "h", "id");

    assertThat(receiveBodies(url)).containsExactly("first", "second");
  }

  @Test
  void aSendNeedsAGroupAndADedupIdAndNoDelay() {
    String url = fifo("ContentBasedDeduplication", "false");

    assertRefused("MissingParameter", () -> send(url, "x", null, "id"));
    assertRefused("InvalidParameterValue", () -> send(url, "x", "g", null));
    assertRefused("InvalidParameterValue", () -> send(url, "x", "a group", "id"));
    assertRefused(
        "InvalidParameterValue",
        () ->
            sqs.sendMessage(
                r ->
                    r.queueUrl(url)
                        .messageBody("x")
                        .messageGroupId("g")
                        .messageDeduplicationId("id")
                        .delaySeconds(1)));

    sqs.setQueueAttributes(
        r -> r.queueUrl(url).attributesWithStrings(Map.of("ContentBasedDeduplication", "true")));
    send(url, "x", "g", null);
    assertThat(receiveBodies(url)).containsExactly("x");
  }

  @Test
  void aReceiveFillsFromOneGroupFirst() {
    String url = interleaved(List.of("a1", "b1", "a2", "a3"));

    assertThat(receiveBodies(url)).containsExactly("a1", "a2", "a3", "b1");
  }

  @Test
  void tenConsumersOfTenInterleavedGroupsAllGetWork() throws Exception {
    String url = interleaved(IntStream.range(0, 120).mapToObj(i -> i % 10 + "-" + i).toList());
    ExecutorService consumers = Executors.newFixedThreadPool(10);
    closing(consumers::shutdownNow);
    Callable<List<String>> receive = () -> receiveBodies(url);

    Set<Character> groups = new HashSet<>();
    for (Future<List<String>> got : consumers.invokeAll(Collections.nCopies(10, receive))) {
      char group = got.get().get(0).charAt(0);
      assertThat(got.get()).hasSize(10).allMatch(body -> body.charAt(0) == group);
      groups.add(group);
    }
    assertThat(groups).hasSize(10);
  }

  @Test
  void aMessageThatIsMadeVisibleComesAtOnceThoughItsFollowerIsInFlight() {
    String url = interleaved(List.of("a1", "a2"));
    String handle = receive(url).get(0).receiptHandle();

    sqs.changeMessageVisibility(r -> r.queueUrl(url).receiptHandle(handle).visibilityTimeout(0));

    assertThat(receiveBodies(url)).containsExactly("a1");
  }

  @Test
  void aPurgeForgetsDedupIds() {
    String url = interleaved(List.of("a1"));
    sqs.purgeQueue(r -> r.queueUrl(url));

    send(url, "again", "a", "a1");

    assertThat(receiveBodies(url)).containsExactly("again");
  }

  @Test
  void oneBadEntryRefusesItsWholeBatch() {
    String url = interleaved(List.of());
    SendMessageBatchRequestEntry good =
        SendMessageBatchRequestEntry.builder()
            .id("good")
            .messageBody("x")
            .messageGroupId("g")
            .messageDeduplicationId("d")
            .build();

    for (SendMessageBatchRequestEntry.Builder bad :
        List.of(
            good.toBuilder().messageGroupId(null),
            good.toBuilder().messageDeduplicationId(null),
            good.toBuilder().delaySeconds(1))) {
      assertRefused(
          "InvalidParameterValue",
          () -> sqs.sendMessageBatch(r -> r.queueUrl(url).entries(good, bad.id("bad").build())));
    }
    assertThat(receive(url)).isEmpty();
  }

  @Test
  void itsTypeCanBeSetButNotChangedAndItsThroughputNeedsItsScope() {
    String url = interleaved(List.of());

    set(url, Map.of("FifoQueue", "true"));
    assertRefused("InvalidAttributeValue", () -> set(url, Map.of("FifoQueue", "false")));
    assertRefused(
        "InvalidAttributeName", () -> set(create("standard"), Map.of("FifoQueue", "true")));
    assertRefused(
        "InvalidAttributeValue",
        () -> set(url, Map.of("FifoThroughputLimit", "perMessageGroupId")));
    set(
        url,
        Map.of("FifoThroughputLimit", "perMessageGroupId", "DeduplicationScope", "messageGroup"));
    assertRefused("InvalidAttributeValue", () -> set(url, Map.of("DeduplicationScope", "queue")));
  }

  @Test
  void aDeadLettersDedupIdIsItsMessageId() {
    String dead = create("dead.fifo", Map.of("FifoQueue", "true"));
    String url = interleaved(List.of("a1"));
    set(url, Map.of("RedrivePolicy", redrivePolicy("dead.fifo", 1), "VisibilityTimeout", "0"));
    String id = receiveOne(url).messageId();
    receive(url);

    assertThat(receiveOne(dead).attributesAsStrings()).containsEntry("MessageDeduplicationId", id);
  }

  /** Each body is its own dedup id, and starts with its group. */
  private String interleaved(List<String> bodies) {
    String url = fifo("ContentBasedDeduplication", "false");
    bodies.forEach(body -> send(url, body, body.substring(0, 1), body));
    return url;
  }

  private String fifo(String attribute, String value) {
    return create("ledger.fifo", Map.of("FifoQueue", "true", attribute, value));
  }

  private SendMessageResponse send(String url, String body, String group, String id) {
    return sqs.sendMessage(
        r -> r.queueUrl(url).messageBody(body).messageGroupId(group).messageDeduplicationId(id));
  }
}
