package io.okuri.sqs;

import static io.okuri.sqs.SqsClients.assertRefused;
import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;
import static org.assertj.core.api.Assertions.tuple;

import io.okuri.Delivery;
import io.okuri.MessageQueue;
import io.okuri.QueueOptions;
import io.okuri.sqs.protocol.Protocol;
import java.time.Duration;
import java.util.Collections;
import java.util.List;
import java.util.Map;
import java.util.TreeSet;
import org.junit.jupiter.api.BeforeEach;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;
import software.amazon.awssdk.core.SdkBytes;
import software.amazon.awssdk.services.sqs.SqsClient;
import software.amazon.awssdk.services.sqs.model.BatchResultErrorEntry;
import software.amazon.awssdk.services.sqs.model.ChangeMessageVisibilityBatchRequestEntry;
import software.amazon.awssdk.services.sqs.model.DeleteMessageBatchRequestEntry;
import software.amazon.awssdk.services.sqs.model.DeleteMessageBatchResponse;
import software.amazon.awssdk.services.sqs.model.Message;
import software.amazon.awssdk.services.sqs.model.MessageAttributeValue;
import software.amazon.awssdk.services.sqs.model.MessageSystemAttributeNameForSends;
import software.amazon.awssdk.services.sqs.model.MessageSystemAttributeValue;
import software.amazon.awssdk.services.sqs.model.ReceiptHandleIsInvalidException;
import software.amazon.awssdk.services.sqs.model.SendMessageBatchRequestEntry;
import software.amazon.awssdk.services.sqs.model.SendMessageBatchResponse;
import software.amazon.awssdk.services.sqs.model.SendMessageBatchResultEntry;
import software.amazon.awssdk.services.sqs.model.SendMessageResponse;

/** The SDK checks every digest of a body and of attributes, so each test here does too. */
class MessagesTest extends BothProtocolsTestBase {
  private String url;

  @BeforeEach
  void createQueue() {
    url = create("jobs");
  }

  @Test
  void aMessageKeepsItsBodyAndTypedAttributes() {
    String body = "\"quoted\" \\ ]]> &amp; %41+ <xml> \r\n\t 送り 📦";
    Map<String, MessageAttributeValue> attributes =
        Map.of(
            "attr.1øßä", value("String", "é📦"),
            "Count", value("Number.int", "-12.50"),
            "image.png",
                MessageAttributeValue.builder()
                    .dataType("Binary.png")
                    .binaryValue(SdkBytes.fromByteArray(new byte[] {0, -1, 7}))
                    .build());
    MessageSystemAttributeValue trace =
        MessageSystemAttributeValue.builder().dataType("String").stringValue("Root=1-abc").build();
    SendMessageResponse sent =
        sqs.sendMessage(
            r ->
                r.queueUrl(url)
                    .messageBody(body)
                    .messageAttributes(attributes)
                    .messageGroupId("tenant")
                    .messageSystemAttributes(
                        Map.of(MessageSystemAttributeNameForSends.AWS_TRACE_HEADER, trace)));

    Message message = receiveOne(url);
    assertThat(message.messageId()).isEqualTo(sent.messageId());
    assertThat(message.body()).isEqualTo(body);
    assertThat(message.messageAttributes()).isEqualTo(attributes);
    assertThat(message.md5OfMessageAttributes()).isEqualTo(sent.md5OfMessageAttributes());
    assertThat(sent.md5OfMessageSystemAttributes()).hasSize(32);
    assertThat(message.attributesAsStrings())
        .containsEntry("AWSTraceHeader", "Root=1-abc")
        .containsEntry("MessageGroupId", "tenant")
        .containsEntry("ApproximateReceiveCount", "1")
        .containsEntry("SentTimestamp", "" + clock.instant().toEpochMilli());
  }

  @ParameterizedTest
  @CsvSource({"a.*, a.x a.y", "b, b", ".*, a.x a.y b", "c, ''"})
  void onlyTheAttributesThatWereAskedForCome(String asked, String expected) {
    MessageAttributeValue one = value("String", "1");
    sqs.sendMessage(
        r ->
            r.queueUrl(url)
                .messageBody("x")
                .messageAttributes(Map.of("a.x", one, "a.y", one, "b", one)));

    Message message =
        sqs.receiveMessage(r -> r.queueUrl(url).messageAttributeNames(asked)).messages().get(0);
    assertThat(String.join(" ", new TreeSet<>(message.messageAttributes().keySet())))
        .isEqualTo(expected);
    assertThat(message.attributes()).isEmpty();
  }

  @ParameterizedTest
  @CsvSource({
    "AWS.SQS.Types, String, x",
    "a..b, String, x",
    "a b, String, x",
    "a§, String, x",
    "a, Text, x",
    "a, String, ''",
    "a, Number, ten",
    "a, Number, 1e999999999",
    "a, Binary, x"
  })
  void aBadAttributeIsRefused(String name, String type, String text) {
    assertRefused(
        "InvalidParameterValue",
        () ->
            sqs.sendMessage(
                r ->
                    r.queueUrl(url)
                        .messageBody("x")
                        .messageAttributes(Map.of(name, value(type, text)))));
  }

  @Test
  void sqsLimitsHold() {
    String largest = "é".repeat(1 << 19);
    send(url, largest);
    assertThat(receiveBodies(url)).containsExactly(largest);

    assertRefused("InvalidParameterValue", () -> send(url, largest + "x"));
    assertRefused("MissingParameter", () -> send(url, ""));
    assertRefused("InvalidMessageContents", () -> send(url, "\0"));
    assertRefused(
        "InvalidParameterValue",
        () -> sqs.sendMessage(r -> r.queueUrl(url).messageBody("x").delaySeconds(901)));
    assertRefused(
        "InvalidParameterValue",
        () -> sqs.sendMessage(r -> r.queueUrl(url).messageBody("x").messageDeduplicationId("d")));
    assertRefused(
        "InvalidParameterValue",
        () -> sqs.receiveMessage(r -> r.queueUrl(url).maxNumberOfMessages(11)));
    assertRefused(
        "InvalidParameterValue",
        () -> sqs.receiveMessage(r -> r.queueUrl(url).waitTimeSeconds(21)));
    sqs.setQueueAttributes(
        r -> r.queueUrl(url).attributesWithStrings(Map.of("MaximumMessageSize", "1024")));
    assertRefused("InvalidParameterValue", () -> send(url, "x".repeat(1_025)));
  }

  @Test
  void aBadBatchIsRefusedWhole() {
    SendMessageBatchRequestEntry entry = SqsClients.entries(List.of("x")).get(0);
    Map.of(
            "EmptyBatchRequest", SqsClients.entries(List.of()),
            "TooManyEntriesInBatchRequest", SqsClients.entries(Collections.nCopies(11, "x")),
            "BatchRequestTooLong", SqsClients.entries(Collections.nCopies(2, "x".repeat(600_000))),
            "BatchEntryIdsNotDistinct", List.of(entry, entry),
            "InvalidBatchEntryId", List.of(entry.toBuilder().id("a b").build()))
        .forEach(
            (code, entries) ->
                assertRefused(
                    "AWS.SimpleQueueService." + code,
                    () -> sqs.sendMessageBatch(r -> r.queueUrl(url).entries(entries))));
    assertThat(receive(url)).isEmpty();
  }

  @Test
  void eachEntryOfABatchFailsAlone() {
    SendMessageBatchResponse sent =
        sqs.sendMessageBatch(
            r -> r.queueUrl(url).entries(SqsClients.entries(List.of("a", "\0", "c"))));
    assertThat(sent.successful())
        .extracting(SendMessageBatchResultEntry::id)
        .containsExactly("e0", "e2");
    assertOnlyFailure(sent.failed(), "e1", "InvalidMessageContents");

    List<Message> messages = receive(url);
    DeleteMessageBatchResponse deleted =
        sqs.deleteMessageBatch(
            r ->
                r.queueUrl(url)
                    .entries(
                        deletion("good", messages.get(0).receiptHandle()),
                        deletion("bad", "garbled")));
    assertOnlyFailure(deleted.failed(), "bad", "ReceiptHandleIsInvalid");

    List<ChangeMessageVisibilityBatchRequestEntry> changes =
        messages.stream()
            .map(
                m ->
                    ChangeMessageVisibilityBatchRequestEntry.builder()
                        .id(m.body())
                        .receiptHandle(m.receiptHandle())
                        .visibilityTimeout(0)
                        .build())
            .toList();
    assertOnlyFailure(
        sqs.changeMessageVisibilityBatch(r -> r.queueUrl(url).entries(changes)).failed(),
        "a",
        "InvalidParameterValue");
    assertThat(receiveBodies(url)).containsExactly("c");
  }

  @Test
  void delaysAndVisibilityHideAMessageForTheirTime() {
    sqs.sendMessage(r -> r.queueUrl(url).messageBody("x").delaySeconds(60));
    assertHiddenFor(60);
    String handle =
        sqs.receiveMessage(r -> r.queueUrl(url).visibilityTimeout(5))
            .messages()
            .get(0)
            .receiptHandle();
    assertHiddenFor(5);
    sqs.changeMessageVisibility(r -> r.queueUrl(url).receiptHandle(handle).visibilityTimeout(100));
    assertHiddenFor(100);
    assertThat(receiveBodies(url)).containsExactly("x");
  }

  @Test
  void aStaleHandleTouchesNothing() {
    send(url, "x");
    String stale = receiveOne(url).receiptHandle();
    clock.advance(Duration.ofSeconds(31));
    receiveOne(url);

    sqs.deleteMessage(r -> r.queueUrl(url).receiptHandle(stale));
    assertRefused(
        "InvalidParameterValue",
        () ->
            sqs.changeMessageVisibility(
                r -> r.queueUrl(url).receiptHandle(stale).visibilityTimeout(0)));
    assertThat(java.queue("jobs").stats().inFlight()).isOne();
  }

  @Test
  void aHandleWorksOnAnyGatewayButOnlyForItsQueue() {
    SqsClient other = client(start(b -> b).uri());
    String elsewhere = create("elsewhere");
    send(url, "x");
    String handle = receiveOne(url).receiptHandle();

    assertThatThrownBy(() -> other.deleteMessage(r -> r.queueUrl(elsewhere).receiptHandle(handle)))
        .isInstanceOf(ReceiptHandleIsInvalidException.class);
    other.deleteMessage(r -> r.queueUrl(url).receiptHandle(handle));
    assertThat(java.queue("jobs").stats().isEmpty()).isTrue();
  }

  @Test
  void javaReadsWhatSqsSent() {
    sqs.sendMessage(
        r ->
            r.queueUrl(url)
                .messageBody("送り")
                .messageAttributes(Map.of("tenant", value("String", "acme"))));

    Delivery delivery = java.queue("jobs").receive(Duration.ZERO).orElseThrow();
    assertThat(delivery.text()).isEqualTo("送り");
    assertThat(delivery.attributes()).isEqualTo(Map.of("tenant", "acme"));
  }

  @Test
  void sqsReadsWhateverJavaSent() {
    MessageQueue queue = java.queue("jobs");
    queue.send(
        io.okuri.Message.of("text")
            .withAttribute("any name", "")
            .withAttribute("AWS.SQS.Types", "{\"any name\":\"Binary\"}"));
    queue.send(io.okuri.Message.of(new byte[] {-1, -2}).withAttribute("AWS.SQS.Types", "not JSON"));
    queue.send(io.okuri.Message.of("\0"));
    queue.send(io.okuri.Message.of(""));

    assertThat(receive(url))
        .extracting(Message::body, Message::messageAttributes)
        .containsExactly(
            tuple("text", Map.of("any name", value("String", ""))),
            tuple("//4=", Map.of("okuri.encoding", value("String", "base64"))),
            tuple("AA==", Map.of("okuri.encoding", value("String", "base64"))),
            tuple("", Map.of()));
  }

  @Test
  void binaryAttributesArePaddedWhoeverSentThem() throws Exception {
    RawConnection.post(
        gateway.uri(),
        "SendMessage",
        """
        {"QueueUrl":"jobs","MessageBody":"x",
         "MessageAttributes":{"a":{"DataType":"Binary","BinaryValue":"QQ"}}}""");
    MessageQueue queue = java.queue("jobs");
    assertThat(queue.receive(Duration.ZERO).orElseThrow().attributes()).containsEntry("a", "QQ==");

    queue.send(
        io.okuri.Message.of("y")
            .withAttribute("b", "Qg")
            .withAttribute("AWS.SQS.Types", "{\"b\":\"Binary\"}"));
    String receive = "{\"QueueUrl\":\"jobs\",\"MessageAttributeNames\":[\"All\"]}";
    assertThat(RawConnection.post(gateway.uri(), "ReceiveMessage", receive).body())
        .contains("\"Qg==\"");
  }

  @Test
  void aChangeOfVisibilityAfterADeleteIsAnInvalidParameter() {
    send(url, "x");
    String handle = receiveOne(url).receiptHandle();
    sqs.deleteMessage(r -> r.queueUrl(url).receiptHandle(handle));

    assertRefused(
        "InvalidParameterValue",
        () ->
            sqs.changeMessageVisibility(
                r -> r.queueUrl(url).receiptHandle(handle).visibilityTimeout(9)));
  }

  @Test
  void theTraceHeaderOfASendComesBack() throws Exception {
    closing(new RawConnection(gateway.uri(), protocol))
        .post(
            "SendMessage",
            "{\"QueueUrl\":\"jobs\",\"MessageBody\":\"x\"}",
            "X-Amzn-Trace-Id: Root=1-abc;Sampled=1")
        .read();

    assertThat(receiveOne(url).attributesAsStrings())
        .containsEntry("AWSTraceHeader", "Root=1-abc;Sampled=1");
  }

  @Test
  void aBatchWithNoFailureHasNoSuchKey() throws Exception {
    RawConnection connection = closing(new RawConnection(gateway.uri()));
    if (protocol == Protocol.JSON) {
      connection.post(
          "SendMessageBatch",
          "{\"QueueUrl\":\"jobs\",\"Entries\":[{\"Id\":\"a\",\"MessageBody\":\"x\"}]}");
    } else {
      connection.postForm(
          "/0/jobs", "Action=SendMessageBatch&Entries.1.Id=a&Entries.1.MessageBody=x");
    }

    assertThat(connection.read().body()).contains("MessageId").doesNotContain("Failed", "Error");
  }

  @Test
  void anEmptyEntryFailsAloneButOneThatIsTooLongForABatchFailsIt() {
    assertOnlyFailure(
        sqs.sendMessageBatch(r -> r.queueUrl(url).entries(SqsClients.entries(List.of("a", ""))))
            .failed(),
        "e1",
        "EmptyValue");
    assertRefused(
        "AWS.SimpleQueueService.BatchRequestTooLong",
        () ->
            sqs.sendMessageBatch(
                r ->
                    r.queueUrl(url)
                        .entries(SqsClients.entries(List.of("b", "x".repeat((1 << 20) + 1))))));
    assertThat(receiveBodies(url)).containsExactly("a");
  }

  @Test
  void aGroupInAStandardQueueIsATenantAndPassesAnothersFlood() {
    List<SendMessageBatchRequestEntry> flood =
        SqsClients.entries(Collections.nCopies(10, "flood")).stream()
            .map(e -> e.toBuilder().messageGroupId("noisy").build())
            .toList();
    for (int i = 0; i < 30; i++) {
      sqs.sendMessageBatch(r -> r.queueUrl(url).entries(flood));
    }
    sqs.sendMessage(r -> r.queueUrl(url).messageBody("quiet").messageGroupId("quiet"));

    assertThat(receiveBodies(url)).contains("quiet");
    assertThat(java.queue("jobs").receive(Duration.ZERO).orElseThrow().tenant()).contains("noisy");
  }

  @Test
  void inFormat1AGroupIsOnlyKept() {
    MessageQueue old = java.openOrCreate("old", QueueOptions.none().withFormat(1));
    sqs.sendMessage(r -> r.queueUrl(create("old")).messageBody("x").messageGroupId("acme"));

    assertThat(old.peek().findFirst().orElseThrow().tenant()).isEmpty();
    assertThat(receiveOne(create("old")).attributesAsStrings())
        .containsEntry("MessageGroupId", "acme");
  }

  private void assertHiddenFor(int seconds) {
    clock.advance(Duration.ofSeconds(seconds - 1));
    assertThat(receive(url)).isEmpty();
    clock.advance(Duration.ofSeconds(2));
  }

  private static void assertOnlyFailure(
      List<BatchResultErrorEntry> failed, String id, String code) {
    assertThat(failed)
        .extracting(
            BatchResultErrorEntry::id,
            BatchResultErrorEntry::code,
            BatchResultErrorEntry::senderFault)
        .containsExactly(tuple(id, code, true));
  }

  private static DeleteMessageBatchRequestEntry deletion(String id, String handle) {
    return DeleteMessageBatchRequestEntry.builder().id(id).receiptHandle(handle).build();
  }

  private static MessageAttributeValue value(String type, String text) {
    return MessageAttributeValue.builder().dataType(type).stringValue(text).build();
  }
}
