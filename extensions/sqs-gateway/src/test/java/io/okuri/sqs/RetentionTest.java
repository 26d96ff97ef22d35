package io.okuri.sqs;

import static org.assertj.core.api.Assertions.assertThat;

import io.okuri.QueueOptions;
import java.time.Duration;
import java.util.Map;
import org.junit.jupiter.api.Test;
import software.amazon.awssdk.services.sqs.SqsClient;

class RetentionTest extends BothProtocolsTestBase {
  private static final Map<String, String> A_MINUTE = Map.of("MessageRetentionPeriod", "60");

  @Test
  void byDefaultNothingExpires() {
    String url = create("jobs", A_MINUTE);
    send(url, "kept");
    clock.advance(Duration.ofDays(30));

    assertThat(receiveBodies(url)).containsExactly("kept");
  }

  @Test
  void withTheOptionALateMessageIsDiscardedFromOldQueuesAndNew() {
    create("old", A_MINUTE);
    sqs = enforcing();
    for (String url : new String[] {create("new", A_MINUTE), create("old")}) {
      send(url, "late");
      clock.advance(Duration.ofSeconds(59));
      send(url, "in time");
      clock.advance(Duration.ofSeconds(2));

      assertThat(receiveBodies(url)).containsExactly("in time");
    }
    assertThat(java.queues()).hasSize(2);
  }

  @Test
  void aGatewayWithoutTheOptionStillLengthensAnExpiryThatIsInForce() {
    String url =
        enforcing()
            .createQueue(r -> r.queueName("jobs").attributesWithStrings(A_MINUTE))
            .queueUrl();

    sqs.setQueueAttributes(
        r ->
            r.queueUrl(create("jobs"))
                .attributesWithStrings(Map.of("MessageRetentionPeriod", "600")));

    assertThat(attributesOf(url)).containsEntry("MessageRetentionPeriod", "600");
    assertThat(java.queue("jobs").admin().settings().expireAfter())
        .contains(Duration.ofMinutes(10));
  }

  @Test
  void queuesThatSqsClientsDoNotOwnOrThatCannotExpireAreLeftAlone() {
    java.openOrCreate("plain");
    java.openOrCreate("own", QueueOptions.none().withExpireAfter(Duration.ofHours(1)));
    java.openOrCreate("format1", QueueOptions.none().withFormat(1));
    sqs = enforcing();

    send(create("plain"), "x");
    for (String name : new String[] {"own", "format1"}) {
      sqs.setQueueAttributes(r -> r.queueUrl(create(name)).attributesWithStrings(A_MINUTE));
    }

    assertThat(java.queue("plain").admin().settings().expireAfter()).isEmpty();
    assertThat(java.queue("format1").admin().settings().expireAfter()).isEmpty();
    assertThat(java.queue("own").admin().settings().expireAfter()).contains(Duration.ofHours(1));
    assertThat(java.queue("own").admin().settings().dropExpired()).isFalse();
  }

  @Test
  void aDeadLetterHasItsOwnQueuesPeriod() {
    sqs = enforcing();
    String dead = create("dead", A_MINUTE);
    String url =
        create("jobs", Map.of("RedrivePolicy", redrivePolicy("dead", 1), "VisibilityTimeout", "0"));
    send(url, "poison");
    receiveOne(url);
    receive(url);
    assertThat(java.queue("dead").stats().ready()).isOne();

    clock.advance(Duration.ofSeconds(61));

    assertThat(receive(dead)).isEmpty();
  }

  @Test
  void anExpiryThatARaceLeftTooShortIsMendedByTheWriteThatFindsIt() {
    enforcing().createQueue(r -> r.queueName("jobs").attributesWithStrings(A_MINUTE));
    java.queue("jobs")
        .admin()
        .configure(QueueOptions.none().withTag("aws:sqs:MessageRetentionPeriod", "600"));

    sqs.tagQueue(r -> r.queueUrl(create("jobs")).tags(Map.of("a", "b")));

    assertThat(java.queue("jobs").admin().settings().expireAfter())
        .contains(Duration.ofMinutes(10));
  }

  private SqsClient enforcing() {
    return client(start(b -> b.enforceRetention(true)).uri());
  }
}
