package io.okuri.benchmarks;

import io.okuri.benchmarks.load.Ledger;
import java.net.URI;
import java.time.Duration;
import java.util.ArrayList;
import java.util.Base64;
import java.util.List;
import java.util.Map;
import java.util.Set;
import java.util.concurrent.atomic.LongAdder;
import java.util.stream.IntStream;
import software.amazon.awssdk.auth.credentials.AwsBasicCredentials;
import software.amazon.awssdk.auth.credentials.StaticCredentialsProvider;
import software.amazon.awssdk.awscore.retry.AwsRetryStrategy;
import software.amazon.awssdk.http.apache5.Apache5HttpClient;
import software.amazon.awssdk.regions.Region;
import software.amazon.awssdk.services.sqs.SqsClient;
import software.amazon.awssdk.services.sqs.model.BatchResultErrorEntry;
import software.amazon.awssdk.services.sqs.model.DeleteMessageBatchRequestEntry;
import software.amazon.awssdk.services.sqs.model.Message;
import software.amazon.awssdk.services.sqs.model.SendMessageBatchRequestEntry;

/** Clients of the AWS SDK, each of which sends ten messages, receives ten and deletes them. */
final class SqsLoad {
  private static final int CONNECTIONS = 128;
  private static final int BATCH = 10;

  /** A KiB in Base64. */
  private static final int BODY_BYTES = 768;

  private static final Duration PATIENCE = Duration.ofMinutes(2);

  private final SqsClient sqs;
  private final String url;
  private final Ledger ledger = new Ledger(BODY_BYTES);
  private final LongAdder deleted = new LongAdder();
  private volatile boolean running = true;

  private SqsLoad(SqsClient sqs) {
    this.sqs = sqs;
    this.url =
        sqs.createQueue(
                r -> r.queueName("bench").attributesWithStrings(Map.of("VisibilityTimeout", "30")))
            .queueUrl();
  }

  /** Messages a second that were sent, received and deleted, after a warm-up. */
  static double rate(URI endpoint, RunSize scale) throws InterruptedException {
    try (SqsClient sqs =
        SqsClient.builder()
            .endpointOverride(endpoint)
            .region(Region.US_EAST_1)
            .credentialsProvider(
                StaticCredentialsProvider.create(
                    AwsBasicCredentials.create(SqsServer.KEY_ID, SqsServer.SECRET)))
            // ElasticMQ times requests out when it falls behind, which must not end the run.
            .overrideConfiguration(
                c ->
                    c.retryStrategy(
                        AwsRetryStrategy.standardRetryStrategy().toBuilder()
                            .maxAttempts(10)
                            .circuitBreakerEnabled(false)
                            .build()))
            .httpClientBuilder(
                Apache5HttpClient.builder()
                    .maxConnections(CONNECTIONS)
                    .connectionTimeout(PATIENCE)
                    .socketTimeout(PATIENCE))
            .build()) {
      return new SqsLoad(sqs).measure(scale);
    }
  }

  private double measure(RunSize scale) throws InterruptedException {
    List<Thread> clients =
        IntStream.range(0, scale == RunSize.FULL ? CONNECTIONS : 2)
            .mapToObj(i -> new Thread(this::work, "sqs-client-" + i))
            .toList();
    for (Thread client : clients) {
      client.start();
      Thread.sleep(scale.seconds(20).toMillis() / clients.size());
    }
    Thread.sleep(scale.seconds(20).toMillis());
    long before = deleted.sum();
    long start = System.nanoTime();
    Thread.sleep(scale.seconds(20).toMillis());
    double rate = (double) (deleted.sum() - before) * 1e9 / (double) (System.nanoTime() - start);
    running = false;
    for (Thread client : clients) {
      client.join();
    }
    drain();
    ledger.awaitAll(Duration.ZERO);
    return rate;
  }

  private void work() {
    try {
      while (running) {
        send();
        for (int owed = BATCH; owed > 0 && running; ) {
          owed -= consume(owed);
          ledger.check();
        }
      }
    } catch (RuntimeException e) {
      ledger.fail(e);
    }
  }

  private void send() {
    List<SendMessageBatchRequestEntry> entries = new ArrayList<>();
    for (int i = 0; i < BATCH; i++) {
      String body = Base64.getEncoder().encodeToString(ledger.issue(System.nanoTime()));
      entries.add(SendMessageBatchRequestEntry.builder().id("m" + i).messageBody(body).build());
    }
    requireNone(sqs.sendMessageBatch(r -> r.queueUrl(url).entries(entries)).failed());
  }

  private int consume(int max) {
    int fresh = 0;
    List<DeleteMessageBatchRequestEntry> entries = new ArrayList<>();
    for (Message message :
        sqs.receiveMessage(r -> r.queueUrl(url).maxNumberOfMessages(max).waitTimeSeconds(1))
            .messages()) {
      fresh += ledger.arrive(Base64.getDecoder().decode(message.body())) ? 1 : 0;
      entries.add(
          DeleteMessageBatchRequestEntry.builder()
              .id("m" + entries.size())
              .receiptHandle(message.receiptHandle())
              .build());
    }
    if (!entries.isEmpty()) {
      requireNone(sqs.deleteMessageBatch(r -> r.queueUrl(url).entries(entries)).failed());
      deleted.add(fresh);
    }
    return entries.size();
  }

  private void drain() {
    long deadline = System.nanoTime() + PATIENCE.toNanos();
    while (consume(BATCH) > 0 || !isEmpty()) {
      ledger.check();
      if (System.nanoTime() - deadline > 0) {
        throw new IllegalStateException("the queue did not end empty");
      }
    }
  }

  private boolean isEmpty() {
    Map<String, String> counts =
        sqs.getQueueAttributes(
                r ->
                    r.queueUrl(url)
                        .attributeNamesWithStrings(
                            "ApproximateNumberOfMessages", "ApproximateNumberOfMessagesNotVisible"))
            .attributesAsStrings();
    return Set.copyOf(counts.values()).equals(Set.of("0"));
  }

  private static void requireNone(List<BatchResultErrorEntry> failed) {
    if (!failed.isEmpty()) {
      throw new IllegalStateException("an entry of a batch failed: " + failed.get(0));
    }
  }
}
