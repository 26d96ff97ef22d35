package io.okuri.sqs;

import static io.okuri.sqs.SqsClients.assertRefused;
import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import java.io.IOException;
import java.net.URI;
import java.util.List;
import java.util.Map;
import java.util.stream.Collectors;
import java.util.stream.IntStream;
import java.util.stream.Stream;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;
import org.junit.jupiter.params.provider.ValueSource;
import software.amazon.awssdk.services.sqs.model.QueueDoesNotExistException;
import software.amazon.awssdk.services.sqs.model.QueueNameExistsException;

class QueuesTest extends BothProtocolsTestBase {
  @Test
  void aQueueIsCreatedFoundPurgedAndDeleted() {
    String url = create("jobs");
    assertThat(url).isEqualTo(gateway.uri() + "/000000000000/jobs");
    assertThat(sqs.getQueueUrl(r -> r.queueName("jobs")).queueUrl()).isEqualTo(url);

    send(url, "purged");
    sqs.purgeQueue(r -> r.queueUrl(url));
    assertThat(receive(url)).isEmpty();

    sqs.deleteQueue(r -> r.queueUrl(url));
    assertThat(sqs.listQueues().queueUrls()).isEmpty();
    assertThatThrownBy(() -> send(url, "x")).isInstanceOf(QueueDoesNotExistException.class);
    assertRefused(
        "AWS.SimpleQueueService.NonExistentQueue", () -> sqs.getQueueUrl(r -> r.queueName("jobs")));
  }

  @Test
  void creatingAgainSucceedsUnlessAnAttributeThatWasPassedDiffers() {
    String url = create("jobs", Map.of("VisibilityTimeout", "60"));

    assertThat(create("jobs")).isEqualTo(url);
    assertThat(create("jobs", Map.of("VisibilityTimeout", "60", "MaximumMessageSize", "1048576")))
        .isEqualTo(url);
    assertThatThrownBy(() -> create("jobs", Map.of("VisibilityTimeout", "61")))
        .isInstanceOf(QueueNameExistsException.class);
    assertRefused(
        "QueueAlreadyExists", () -> create("jobs", Map.of("ReceiveMessageWaitTimeSeconds", "1")));
  }

  @Test
  void racingCreatorsAllSucceed() {
    assertThat(IntStream.range(0, 8).parallel().mapToObj(i -> create("jobs")).distinct())
        .hasSize(1);
  }

  @Test
  void aQueueThatWasCreatedAnewElsewhereIsServed() {
    String url = create("jobs");
    send(url, "old");
    java.queue("jobs").admin().delete();
    java.openOrCreate("jobs");

    assertThat(
            sqs.sendMessageBatch(r -> r.queueUrl(url).entries(SqsClients.entries(List.of("new"))))
                .failed())
        .isEmpty();
    assertThat(receiveBodies(url)).containsExactly("new");
  }

  @Test
  void listsArePagedAndFiltered() {
    List<String> urls = Stream.of("a1", "a2", "a3", "b1").map(this::create).toList();

    assertThat(
            sqs.listQueuesPaginator(r -> r.queueNamePrefix("a").maxResults(2)).stream()
                .map(page -> page.queueUrls()))
        .containsExactly(urls.subList(0, 2), urls.subList(2, 3));
  }

  @Test
  void attributesAreSettingsAndCounts() {
    String url = create("jobs");
    sqs.setQueueAttributes(
        r ->
            r.queueUrl(url)
                .attributesWithStrings(
                    Map.of("VisibilityTimeout", "7", "MessageRetentionPeriod", "60")));
    send(url, "in flight");
    receiveOne(url);
    sqs.sendMessageBatch(r -> r.queueUrl(url).entries(SqsClients.entries(List.of("a", "b", "c"))));
    Stream.of("d", "e")
        .forEach(body -> sqs.sendMessage(r -> r.queueUrl(url).messageBody(body).delaySeconds(5)));

    assertThat(attributesOf(url))
        .containsEntry("QueueArn", "arn:aws:sqs:eu-west-1:000000000000:jobs")
        .containsEntry("VisibilityTimeout", "7")
        .containsEntry("MessageRetentionPeriod", "60")
        .containsEntry("ApproximateNumberOfMessages", "3")
        .containsEntry("ApproximateNumberOfMessagesNotVisible", "1")
        .containsEntry("ApproximateNumberOfMessagesDelayed", "2")
        .containsKeys("CreatedTimestamp", "LastModifiedTimestamp")
        .containsEntry("SqsManagedSseEnabled", "false")
        .doesNotContainKeys("RedrivePolicy", "FifoQueue", "KmsDataKeyReusePeriodSeconds");
    assertThat(java.queue("jobs").admin().settings().visibility()).hasSeconds(7);
    assertThat(
            sqs.getQueueAttributes(r -> r.queueUrl(url).attributeNamesWithStrings("DelaySeconds"))
                .attributesAsStrings())
        .isEqualTo(Map.of("DelaySeconds", "0"));
    assertRefused(
        "InvalidAttributeName",
        () -> sqs.getQueueAttributes(r -> r.queueUrl(url).attributeNamesWithStrings("Colour")));
  }

  @ParameterizedTest
  @CsvSource({
    "q, VisibilityTimeout, 43201, InvalidAttributeValue",
    "q, DelaySeconds, -1, InvalidAttributeValue",
    "q, MaximumMessageSize, 99999999999999999999, InvalidAttributeValue",
    "q, Colour, red, InvalidAttributeName",
    "q, ContentBasedDeduplication, true, InvalidAttributeName",
    "q, FifoQueue, true, InvalidParameterValue",
    "q.fifo, FifoQueue, false, InvalidParameterValue",
    "q.fifo, FifoQueue, perhaps, InvalidAttributeValue",
    "../q, DelaySeconds, 0, InvalidParameterValue",
    "q, RedrivePolicy, {, InvalidParameterValue",
    "q, RedriveAllowPolicy, {}, InvalidAttributeValue",
    "q, RedriveAllowPolicy, {\"redrivePermission\":\"byQueue\"}, InvalidParameterValue",
    "q, SqsManagedSseEnabled, true, AWS.SimpleQueueService.UnsupportedOperation",
    "q, KmsMasterKeyId, alias/mine, AWS.SimpleQueueService.UnsupportedOperation",
  })
  void aBadDefinitionCreatesNothing(String name, String attribute, String value, String code) {
    assertRefused(code, () -> create(name, Map.of(attribute, value)));
    assertThat(java.queues()).isEmpty();
  }

  @Test
  void tagsAreKeptApartFromAttributes() {
    String url =
        sqs.createQueue(r -> r.queueName("jobs").tags(Map.of("team", "a\"b\n", "old", "")))
            .queueUrl();
    sqs.tagQueue(r -> r.queueUrl(url).tags(Map.of("env", "prod")));
    sqs.untagQueue(r -> r.queueUrl(url).tagKeys("old"));

    assertThat(sqs.listQueueTags(r -> r.queueUrl(url)).tags())
        .isEqualTo(Map.of("team", "a\"b\n", "env", "prod"));
    assertRefused(
        "InvalidParameterValue",
        () ->
            sqs.tagQueue(r -> r.queueUrl(url).tags(Map.of("aws:sqs:MaximumMessageSize", "1024"))));
  }

  @Test
  void aRedrivePolicyMovesAMessageAfterItsLastReceive() {
    String dead = create("dead");
    String url =
        create("jobs", Map.of("RedrivePolicy", redrivePolicy("dead", 2), "VisibilityTimeout", "0"));
    create("unrelated");
    String id = send(url, "poison").messageId();
    receiveOne(url);
    receiveOne(url);
    assertThat(receive(url)).isEmpty();

    var letter = receiveOne(dead);
    assertThat(letter.messageId()).isEqualTo(id);
    assertThat(letter.attributesAsStrings())
        .containsEntry("ApproximateReceiveCount", "3")
        .containsEntry("DeadLetterQueueSourceArn", attributesOf(url).get("QueueArn"));
    assertThat(attributesOf(url)).containsEntry("RedrivePolicy", redrivePolicy("dead", 2));
    assertThat(sqs.listDeadLetterSourceQueues(r -> r.queueUrl(dead)).queueUrls())
        .containsExactly(url);

    sqs.setQueueAttributes(r -> r.queueUrl(url).attributesWithStrings(Map.of("RedrivePolicy", "")));
    assertThat(sqs.listDeadLetterSourceQueues(r -> r.queueUrl(dead)).queueUrls()).isEmpty();
  }

  @ParameterizedTest
  @ValueSource(strings = {"absent", "jobs", "other.fifo"})
  void aRedrivePolicyNeedsATargetThatCanTakeTheMessages(String target) {
    String url = create("jobs");
    create("other.fifo", Map.of("FifoQueue", "true"));

    assertRefused(
        "InvalidParameterValue",
        () ->
            sqs.setQueueAttributes(
                r ->
                    r.queueUrl(url)
                        .attributesWithStrings(Map.of("RedrivePolicy", redrivePolicy(target, 1)))));
  }

  @Test
  void withNoRedrivePolicyAttemptsAreUnlimited() {
    String url = create("jobs", Map.of("VisibilityTimeout", "0"));
    send(url, "again");

    for (int attempt = 1; attempt <= 15; attempt++) {
      assertThat(receiveOne(url).attributesAsStrings())
          .containsEntry("ApproximateReceiveCount", "" + attempt);
    }
  }

  @Test
  void queueUrlsFollowAProxy() throws IOException {
    create("jobs");
    String json = "{\"QueueName\":\"jobs\"}";
    URI fixed = start(b -> b.publicUrl(URI.create("https://localhost:8443/sqs/"))).uri();

    assertThat(
            RawConnection.post(
                    gateway.uri(),
                    "GetQueueUrl",
                    json,
                    "X-Forwarded-Proto: https",
                    "X-Forwarded-Host: edge.test:8443, inner")
                .body())
        .contains("\"https://edge.test:8443/000000000000/jobs\"");
    assertThat(RawConnection.post(fixed, "GetQueueUrl", json).body())
        .contains("\"https://localhost:8443/sqs/000000000000/jobs\"");
    closing(new RawConnection(gateway.uri(), protocol))
        .post(
            "SendMessage",
            "{\"QueueUrl\":\"https://queues.test/sqs/000000000000/jobs\",\"MessageBody\":\"x\"}")
        .read();
    assertThat(java.queue("jobs").stats().ready()).isOne();
  }

  @ParameterizedTest
  @ValueSource(booleans = {false, true})
  void encryptionIsAcceptedIfTheStoreOrTheOperatorSaysThatItIsThere(boolean storeKnows) {
    store.setEncrypting(storeKnows);
    sqs = client(start(b -> b.encryptedStore(!storeKnows)).uri());
    assertThat(attributesOf(create("unasked"))).containsEntry("SqsManagedSseEnabled", "true");
    String url =
        create(
            "jobs", Map.of("SqsManagedSseEnabled", "true", "KmsDataKeyReusePeriodSeconds", "300"));
    assertThat(attributesOf(url))
        .containsEntry("SqsManagedSseEnabled", "true")
        .doesNotContainKey("KmsDataKeyReusePeriodSeconds");

    set(url, Map.of("SqsManagedSseEnabled", "false"));

    assertThat(attributesOf(url)).containsEntry("SqsManagedSseEnabled", "false");
  }

  @Test
  void aRedriveAllowPolicySaysWhoMayUseADeadLetterQueue() {
    String byQueue =
        "{\"redrivePermission\":\"byQueue\",\"sourceQueueArns\":[\"" + arn("jobs") + "\"]}";
    String dead = create("dead", Map.of("RedriveAllowPolicy", byQueue));
    Map<String, String> policy = Map.of("RedrivePolicy", redrivePolicy("dead", 1));
    assertThat(attributesOf(dead)).containsEntry("RedriveAllowPolicy", byQueue);

    String url = create("jobs", policy);
    assertRefused("InvalidParameterValue", () -> create("stranger", policy));
    set(dead, Map.of("RedriveAllowPolicy", "{\"redrivePermission\":\"denyAll\"}"));
    assertRefused("InvalidParameterValue", () -> set(url, policy));
    set(dead, Map.of("RedriveAllowPolicy", ""));
    create("stranger", policy);
  }

  @Test
  void tagsHaveSqsLimits() {
    Map<String, String> fifty =
        IntStream.range(0, 50).boxed().collect(Collectors.toMap(i -> "t" + i, i -> "v"));
    String url = sqs.createQueue(r -> r.queueName("jobs").tags(fifty)).queueUrl();

    sqs.createQueue(r -> r.queueName("jobs").tags(fifty));
    assertRefused(
        "QueueAlreadyExists",
        () -> sqs.createQueue(r -> r.queueName("jobs").tags(Map.of("t0", "w"))));
    sqs.tagQueue(r -> r.queueUrl(url).tags(Map.of("t0", "w")));
    assertRefused(
        "InvalidParameterValue",
        () -> sqs.tagQueue(r -> r.queueUrl(url).tags(Map.of("more", "v"))));
    assertRefused(
        "InvalidParameterValue", () -> sqs.tagQueue(r -> r.queueUrl(url).tags(Map.of("t0", "\7"))));
    assertRefused("MissingParameter", () -> sqs.tagQueue(r -> r.queueUrl(url).tags(Map.of())));
    assertRefused(
        "MissingParameter", () -> sqs.untagQueue(r -> r.queueUrl(url).tagKeys(List.of())));
  }
}
