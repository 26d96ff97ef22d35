package io.okuri.sqs;

import static java.nio.charset.StandardCharsets.UTF_8;
import static org.assertj.core.api.Assertions.assertThat;

import com.amazon.sqs.javamessaging.ProviderConfiguration;
import com.amazon.sqs.javamessaging.SQSConnection;
import com.amazon.sqs.javamessaging.SQSConnectionFactory;
import com.amazonaws.services.sqs.AmazonSQS;
import io.okuri.fixtures.server.Skips;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.Map;
import javax.jms.JMSException;
import javax.jms.MessageConsumer;
import javax.jms.Queue;
import javax.jms.Session;
import javax.jms.TextMessage;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.ValueSource;

/** Clients that speak only the Query protocol, against a gateway that checks their signatures. */
class OldClientsTest extends GatewayTestBase {
  private static final String BODY = "<a href=\"x\">&amp; 送り 📦</a>\r\n]]> 1+1%";
  private static final Path DEBIANS_BOTO3 = Path.of("/usr/lib/python3/dist-packages/boto3");

  @Override
  SqsGateway.Builder configure(SqsGateway.Builder builder) {
    return builder.keys(SqsClients.KEY_ID + ":" + SqsClients.SECRET);
  }

  @ParameterizedTest
  @ValueSource(strings = {"jobs", "jobs.fifo"})
  void theJmsLibrarySendsReceivesRedeliversAndDeletes(String name) throws JMSException {
    boolean fifo = name.endsWith(".fifo");
    create(
        name, fifo ? Map.of("FifoQueue", "true", "ContentBasedDeduplication", "true") : Map.of());
    AmazonSQS client = QuerySdk.client(gateway.uri(), SqsClients.KEY_ID, SqsClients.SECRET);
    closing(client::shutdown);
    SQSConnection connection =
        new SQSConnectionFactory(new ProviderConfiguration(), client).createConnection();
    try {
      Session session = connection.createSession(false, Session.CLIENT_ACKNOWLEDGE);
      Queue queue = session.createQueue(name);
      TextMessage sent = session.createTextMessage(BODY);
      sent.setIntProperty("size", 7);
      if (fifo) {
        sent.setStringProperty("JMSXGroupID", "g");
      }
      session.createProducer(queue).send(sent);
      MessageConsumer consumer = session.createConsumer(queue);
      connection.start();

      assertThat(consumer.receive().getJMSRedelivered()).isFalse();
      session.recover();
      TextMessage again = (TextMessage) consumer.receive();
      again.acknowledge();

      assertThat(again.getJMSRedelivered()).isTrue();
      assertThat(again.getText()).isEqualTo(BODY);
      assertThat(again.getIntProperty("size")).isEqualTo(7);
      assertThat(java.queue(name).stats().isEmpty()).isTrue();
    } finally {
      gateway.close(); // It ends the library's long poll, for which the connection would wait.
      connection.close();
    }
  }

  @Test
  void debiansBoto3SendsReceivesRedeliversAndDeletes(@TempDir Path home) throws Exception {
    if (!Files.isDirectory(DEBIANS_BOTO3)) {
      throw Skips.because(
          "the gateway with boto3: the Debian package python3-boto3 is not installed");
    }
    Path script = Path.of(OldClientsTest.class.getResource("round_trip.py").toURI());
    ProcessBuilder command =
        new ProcessBuilder(
                "/usr/bin/python3",
                "-I",
                script.toString(),
                gateway.uri().toString(),
                SqsClients.KEY_ID,
                SqsClients.SECRET)
            .redirectErrorStream(true);
    command.environment().clear();
    command
        .environment()
        .putAll(Map.of("HOME", home.toString(), "AWS_EC2_METADATA_DISABLED", "true"));

    Process python = command.start();
    closing(python::destroyForcibly);
    String output = new String(python.getInputStream().readAllBytes(), UTF_8);

    assertThat(python.waitFor()).as(output).isZero();
    assertThat(java.queue("jobs").stats().totals().orElseThrow().acked()).isEqualTo(3);
    assertThat(java.queue("jobs").stats().isEmpty()).isTrue();
  }
}
