package io.okuri.sqs;

import static org.assertj.core.api.Assertions.assertThat;

import io.awspring.cloud.sqs.annotation.SqsListener;
import io.awspring.cloud.sqs.config.SqsBootstrapConfiguration;
import io.awspring.cloud.sqs.config.SqsMessageListenerContainerFactory;
import io.awspring.cloud.sqs.listener.Visibility;
import io.awspring.cloud.sqs.operations.SqsTemplate;
import java.time.Duration;
import java.util.List;
import java.util.concurrent.BlockingQueue;
import java.util.concurrent.LinkedBlockingQueue;
import java.util.stream.IntStream;
import org.junit.jupiter.api.Test;
import org.springframework.context.annotation.AnnotationConfigApplicationContext;
import org.springframework.context.annotation.Import;
import org.springframework.messaging.handler.annotation.Header;
import software.amazon.awssdk.services.sqs.SqsAsyncClient;

class SpringCloudAwsTest extends GatewayTestBase {
  public record Invoice(String customer, int cents) {}

  /** Spring creates both queues. */
  @Import(SqsBootstrapConfiguration.class)
  public static class Listeners {
    final BlockingQueue<String> heard = new LinkedBlockingQueue<>();

    @SqsListener("invoices")
    void invoice(
        Invoice invoice,
        @Header("priority") Integer priority,
        @Header("Sqs_Msa_ApproximateReceiveCount") String attempt,
        Visibility visibility) {
      if (attempt.equals("1")) {
        visibility.changeTo(0);
        throw new IllegalStateException("the first attempt fails on purpose");
      }
      heard.add(invoice + " " + priority + " " + attempt);
    }

    @SqsListener("ledger.fifo")
    void entry(String entry) {
      heard.add(entry);
    }
  }

  @Test
  void aTemplateSendsAndListenersReceiveRetryAndAcknowledge() throws Exception {
    SqsAsyncClient client =
        closing(SqsClients.configure(SqsAsyncClient.builder(), gateway.uri()).build());
    AnnotationConfigApplicationContext spring = closing(new AnnotationConfigApplicationContext());
    spring.register(Listeners.class);
    spring.registerBean(
        "defaultSqsListenerContainerFactory",
        SqsMessageListenerContainerFactory.class,
        () ->
            SqsMessageListenerContainerFactory.builder()
                .sqsAsyncClient(client)
                .configure(
                    o ->
                        o.pollTimeout(Duration.ofSeconds(1))
                            .acknowledgementInterval(Duration.ZERO)
                            .acknowledgementThreshold(0))
                .build());
    spring.refresh();
    BlockingQueue<String> heard = spring.getBean(Listeners.class).heard;
    SqsTemplate template = SqsTemplate.newTemplate(client);

    template.send(
        to -> to.queue("invoices").payload(new Invoice("acme", 1250)).header("priority", 7));
    assertThat(heard.take()).isEqualTo("Invoice[customer=acme, cents=1250] 7 2");

    List<String> entries = IntStream.range(0, 25).mapToObj(i -> "entry " + i).toList();
    entries.forEach(
        entry ->
            template.send(to -> to.queue("ledger.fifo").payload(entry).messageGroupId("account")));
    for (String entry : entries) {
      assertThat(heard.take()).isEqualTo(entry);
    }
    RawConnection.awaitMetric(gateway.uri(), "okuri_sqs_messages_total{event=\"deleted\"}", 26);
  }
}
