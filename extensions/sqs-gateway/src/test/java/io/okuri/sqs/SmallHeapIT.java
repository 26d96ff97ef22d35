package io.okuri.sqs;

import static java.nio.charset.StandardCharsets.UTF_8;
import static org.assertj.core.api.Assertions.assertThat;

import io.okuri.Message;
import io.okuri.Okuri;
import io.okuri.sqs.protocol.Fields;
import io.okuri.sqs.protocol.Json;
import io.okuri.sqs.protocol.Protocol;
import java.io.IOException;
import java.nio.file.Path;
import java.time.Duration;
import java.util.ArrayList;
import java.util.Collections;
import java.util.HashSet;
import java.util.List;
import java.util.Map;
import java.util.Set;
import java.util.concurrent.Callable;
import java.util.concurrent.ConcurrentHashMap;
import java.util.concurrent.ExecutorService;
import java.util.concurrent.Executors;
import java.util.concurrent.Future;
import java.util.regex.Pattern;
import java.util.stream.IntStream;
import org.junit.jupiter.api.AfterEach;
import org.junit.jupiter.api.BeforeEach;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.Timeout;
import org.junit.jupiter.api.io.TempDir;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;

/** The gateway's JVM exits if its 256 MB heap fills. */
@Timeout(300)
class SmallHeapIT {
  private static final int POLLS = 2_000;
  private static final String POLL = "{\"QueueUrl\":\"jobs\",\"WaitTimeSeconds\":20}";

  private static final Pattern MESSAGE_ID = Pattern.compile("MessageId[\":>]+([0-9a-f-]{36})");

  private final List<RawConnection> connections = new ArrayList<>();
  private String storeUrl;
  private GatewayProcess gateway;

  @BeforeEach
  void start(@TempDir Path directory) throws IOException {
    storeUrl = directory.toString();
    gateway = GatewayProcess.start(storeUrl, Map.of());
    RawConnection.post(
        gateway.uri(),
        "CreateQueue",
        "{\"QueueName\":\"jobs\",\"Attributes\":{\"VisibilityTimeout\":\"600\"}}");
  }

  @AfterEach
  void stop() throws IOException {
    gateway.close();
    for (RawConnection connection : connections) {
      connection.close();
    }
  }

  @Test
  void twoThousandPollsCostTheStoreWhatOneDoesAndEachGetsAMessage() throws Exception {
    Thread.sleep(5_000); // Polls of the store are quicker for this long after a change.
    for (int i = 0; i < POLLS; i++) {
      connections.add(new RawConnection(gateway.uri()).post("ReceiveMessage", POLL));
    }
    awaitAllWaiting();

    long start = System.nanoTime();
    long before = RawConnection.metric(gateway.uri(), "okuri_store_requests_seconds_count");
    Thread.sleep(5_000);
    long requests =
        RawConnection.metric(gateway.uri(), "okuri_store_requests_seconds_count") - before;
    long seconds = Duration.ofNanos(System.nanoTime() - start).toSeconds();
    // One poll reads once a second. A slow machine stretches both sides alike.
    assertThat(requests).isBetween(1L, seconds + 2);

    sendFromJava(IntStream.range(0, POLLS).mapToObj(i -> Message.of("job " + i)).toList());
    Set<String> bodies = new HashSet<>();
    for (RawConnection connection : connections) {
      bodies.add(nextMessages(connection, POLL).get(0).text("Body"));
    }
    assertThat(bodies).hasSize(POLLS);
  }

  /** In XML an ampersand takes five bytes. */
  @ParameterizedTest
  @CsvSource({"JSON, x, 400", "QUERY, &, 100"})
  void manyReceiversOfLargeMessagesAreThrottledOrServed(
      Protocol protocol, String character, int count) throws Exception {
    String poll = "{\"QueueUrl\":\"jobs\",\"WaitTimeSeconds\":1,\"MaxNumberOfMessages\":10}";
    sendFromJava(Collections.nCopies(count, Message.of(character.repeat(1 << 20))));
    Set<String> ids = ConcurrentHashMap.newKeySet();
    Callable<Void> receiver =
        () -> {
          try (RawConnection connection = new RawConnection(gateway.uri(), protocol)) {
            while (ids.size() < count) {
              RawConnection.Answer answer = connection.post("ReceiveMessage", poll).read();
              assertThat(answer.code()).isIn("none", "RequestThrottled");
              MESSAGE_ID.matcher(answer.body()).results().forEach(id -> ids.add(id.group(1)));
              Thread.sleep(200);
            }
          }
          return null;
        };

    ExecutorService threads = Executors.newCachedThreadPool();
    try {
      for (Future<Void> ended : threads.invokeAll(Collections.nCopies(64, receiver))) {
        ended.get();
      }
    } finally {
      threads.shutdownNow();
    }
    assertThat(ids).hasSize(count);
  }

  /** On a slow machine the first may run out before the last has begun. */
  private void awaitAllWaiting() throws IOException {
    while (RawConnection.metric(gateway.uri(), "okuri_sqs_receives_waiting") < POLLS) {
      for (RawConnection connection : connections) {
        if (connection.hasAnswer()) {
          assertThat(connection.read().body()).isEqualTo("{}");
          connection.post("ReceiveMessage", POLL);
        }
      }
    }
  }

  private static List<Fields> nextMessages(RawConnection connection, String poll)
      throws IOException {
    while (true) {
      RawConnection.Answer answer = connection.read();
      assertThat(answer.status()).as(answer.body()).isEqualTo(200);
      if (!messagesIn(answer).isEmpty()) {
        return messagesIn(answer);
      }
      connection.post("ReceiveMessage", poll);
    }
  }

  private static List<Fields> messagesIn(RawConnection.Answer answer) {
    return Json.parse(answer.body().getBytes(UTF_8)).objects("Messages");
  }

  private void sendFromJava(List<Message> messages) {
    try (Okuri okuri = Okuri.open(storeUrl)) {
      okuri.queue("jobs").sendAll(messages);
    }
  }
}
