package io.okuri.sqs;

import static org.assertj.core.api.Assertions.assertThat;

import io.okuri.Okuri;
import io.okuri.OkuriOptions;
import io.okuri.local.ManualClock;
import io.okuri.sqs.protocol.Protocol;
import java.net.URI;
import java.time.Duration;
import java.util.ArrayList;
import java.util.Collections;
import java.util.List;
import java.util.Map;
import java.util.function.UnaryOperator;
import org.junit.jupiter.api.AfterEach;
import org.junit.jupiter.api.BeforeEach;
import org.junit.jupiter.api.Timeout;
import software.amazon.awssdk.services.sqs.SqsClient;
import software.amazon.awssdk.services.sqs.model.Message;
import software.amazon.awssdk.services.sqs.model.MessageSystemAttributeName;
import software.amazon.awssdk.services.sqs.model.QueueAttributeName;
import software.amazon.awssdk.services.sqs.model.SendMessageResponse;

/** A gateway, the SDK, and an embedded node, on one store and one clock. */
@Timeout(120)
abstract class GatewayTestBase {
  final UnreliableStore store = new UnreliableStore();
  final ManualClock clock = new ManualClock();
  final OkuriOptions options = OkuriOptions.defaults().withLinger(Duration.ZERO).withClock(clock);
  private final List<AutoCloseable> opened = new ArrayList<>();

  SqsGateway gateway;
  SqsClient sqs;
  Okuri java;

  @BeforeEach
  void start() {
    java = closing(Okuri.open(store, options));
    gateway = start(this::configure);
    sqs = client(gateway.uri());
  }

  Protocol protocol() {
    return Protocol.JSON;
  }

  SqsClient client(URI endpoint) {
    return closing(SqsClients.to(endpoint, protocol(), SqsClients.KEY_ID, SqsClients.SECRET));
  }

  static String arn(String queue) {
    return "arn:aws:sqs:eu-west-1:000000000000:" + queue;
  }

  @AfterEach
  void stop() throws Exception {
    store.letWritesGo();
    store.setDown(false);
    Collections.reverse(opened);
    for (AutoCloseable each : opened) {
      each.close();
    }
  }

  SqsGateway.Builder configure(SqsGateway.Builder builder) {
    return builder;
  }

  SqsGateway start(UnaryOperator<SqsGateway.Builder> settings) {
    return closing(settings.apply(SqsGateway.builder().port(0).node(options)).start(store));
  }

  <T extends AutoCloseable> T closing(T resource) {
    opened.add(resource);
    return resource;
  }

  String create(String name) {
    return create(name, Map.of());
  }

  String create(String name, Map<String, String> attributes) {
    return sqs.createQueue(r -> r.queueName(name).attributesWithStrings(attributes)).queueUrl();
  }

  void set(String url, Map<String, String> attributes) {
    sqs.setQueueAttributes(r -> r.queueUrl(url).attributesWithStrings(attributes));
  }

  Map<String, String> attributesOf(String url) {
    return sqs.getQueueAttributes(r -> r.queueUrl(url).attributeNames(QueueAttributeName.ALL))
        .attributesAsStrings();
  }

  SendMessageResponse send(String url, String body) {
    return sqs.sendMessage(r -> r.queueUrl(url).messageBody(body));
  }

  List<Message> receive(String url) {
    return sqs.receiveMessage(
            r ->
                r.queueUrl(url)
                    .maxNumberOfMessages(10)
                    .messageAttributeNames("All")
                    .messageSystemAttributeNames(MessageSystemAttributeName.ALL))
        .messages();
  }

  Message receiveOne(String url) {
    List<Message> messages = receive(url);
    assertThat(messages).hasSize(1);
    return messages.get(0);
  }

  List<String> receiveBodies(String url) {
    return receive(url).stream().map(Message::body).toList();
  }

  static String redrivePolicy(String target, int count) {
    return "{\"deadLetterTargetArn\":\"arn:aws:sqs:eu-west-1:000000000000:%s\",\"maxReceiveCount\":%d}"
        .formatted(target, count);
  }
}
