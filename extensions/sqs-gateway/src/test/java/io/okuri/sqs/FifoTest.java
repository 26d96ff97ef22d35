package io.okuri.sqs;

import static io.okuri.sqs.SqsClients.assertRefused;
import static org.assertj.core.api.Assertions.assertThat;

import java.time.Duration;
import java.util.List;
import java.util.Map;
import org.junit.jupiter.api.Test;
import software.amazon.awssdk.services.sqs.model.Message;
import software.amazon.awssdk.services.sqs.model.SendMessageBatchRequestEntry;
import software.amazon.awssdk.services.sqs.model.SendMessageBatchResultEntry;
import software.amazon.awssdk.services.sqs.model.SendMessageResponse;

class FifoTest extends GatewayTestBase {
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

  private String fifo(String attribute, String value) {
    return create("ledger.fifo", Map.of("FifoQueue", "true", attribute, value));
  }

  private SendMessageResponse send(String url, String body, String group, String id) {
    return sqs.sendMessage(
        r -> r.queueUrl(url).messageBody(body).messageGroupId(group).messageDeduplicationId(id));
  }
}
