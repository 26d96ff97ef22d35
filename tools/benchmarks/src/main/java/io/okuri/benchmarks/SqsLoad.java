package io.okuri.benchmarks;

import io.okuri.benchmarks.load.Arrivals;
import io.okuri.benchmarks.load.Ledger;
import io.okuri.benchmarks.load.MeteredStore;
import io.okuri.benchmarks.load.Requests;
import java.net.URI;
import java.time.Duration;
import java.util.ArrayList;
import java.util.Base64;
import java.util.List;
import java.util.Map;
import java.util.Set;
import java.util.concurrent.ExecutorService;
import java.util.concurrent.Executors;
import java.util.concurrent.ThreadLocalRandom;
import java.util.concurrent.TimeUnit;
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
final class SqsLoad implements AutoCloseable {
  private static final int CONNECTIONS = 128;
  private static final int BATCH = 10;

  /** A KiB in Base64. */
  private static final int BODY_BYTES = 768;

  private static final Duration PATIENCE = Duration.ofMinutes(2);

  private static final int PACED_CONSUMERS = 20;

  private final List<SqsClient> clients;
  private final String url;
  private final Ledger ledger = new Ledger(BODY_BYTES);
  private final LongAdder deleted = new LongAdder();
  private volatile boolean running = true;

  private SqsLoad(List<URI> endpoints) {
    this.clients = endpoints.stream().map(SqsLoad::connect).toList();
    this.url =
        anyClient()
            .createQueue(
                r -> r.queueName("bench").attributesWithStrings(Map.of("VisibilityTimeout", "30")))
            .queueUrl();
  }

  /** Messages a second that were sent, received and deleted, after a warm-up. */
  static double rate(URI endpoint, RunSize scale) throws InterruptedException {
    try (SqsLoad load = new SqsLoad(List.of(endpoint))) {
      return load.measure(scale);
    }
  }

  /** What a steady load asks of a store. Each call goes to any of the gateways in front of it. */
  static Requests steady(List<URI> gateways, int perSecond, Duration measured, MeteredStore store)
      throws InterruptedException {
    try (SqsLoad load = new SqsLoad(gateways)) {
      return load.meter(perSecond, measured, store);
    }
  }

  @Override
  public void close() {
    clients.forEach(SqsClient::close);
  }

  private SqsClient anyClient() {
    return clients.get(ThreadLocalRandom.current().nextInt(clients.size()));
  }

  private Requests meter(int perSecond, Duration measured, MeteredStore store)
      throws InterruptedException {
    ExecutorService threads = Executors.newCachedThreadPool();
    try {
      for (int i = 0; i < PACED_CONSUMERS; i++) {
        threads.execute(
            () ->
                guarded(
                    () -> {
                      while (running) {
                        consume(BATCH);
                      }
                    }));
      }
      sendFor(measured.dividedBy(3), perSecond, threads);
      Requests before = store.requests();
      sendFor(measured, perSecond, threads);
      return store.requests().since(before);
    } finally {
      running = false;
      threads.shutdown();
      threads.awaitTermination(PATIENCE.toSeconds(), TimeUnit.SECONDS);
      drain();
      ledger.awaitAll(Duration.ZERO);
    }
  }

  private void sendFor(Duration span, int perSecond, ExecutorService threads)
      throws InterruptedException {
    Arrivals arrivals =
        new Arrivals(System.nanoTime(), span, perSecond, ThreadLocalRandom.current());
    while (arrivals.hasNext()) {
      TimeUnit.NANOSECONDS.sleep(arrivals.next() - System.nanoTime());
      threads.execute(() -> guarded(() -> send(1)));
    }
  }

  private void guarded(Runnable step) {
    try {
      step.run();
    } catch (RuntimeException e) {
      ledger.fail(e);
    }
  }

  private static SqsClient connect(URI endpoint) {
    return SqsClient.builder()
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
        .build();
  }

  private double measure(RunSize scale) throws InterruptedException {
    List<Thread> threads =
        IntStream.range(0, scale == RunSize.FULL ? CONNECTIONS : 2)
            .mapToObj(i -> new Thread(() -> guarded(this::work), "sqs-client-" + i))
            .toList();
    for (Thread client : threads) {
      client.start();
      Thread.sleep(scale.seconds(20).toMillis() / threads.size());
    }
    Thread.sleep(scale.seconds(20).toMillis());
    long before = deleted.sum();
    long start = System.nanoTime();
    Thread.sleep(scale.seconds(20).toMillis());
    double rate = (double) (deleted.sum() - before) * 1e9 / (double) (System.nanoTime() - start);
    running = false;
    for (Thread client : threads) {
      client.join();
    }
    drain();
    ledger.awaitAll(Duration.ZERO);
    return rate;
  }

  private void work() {
    while (running) {
      send(BATCH);
      for (int owed = BATCH; owed > 0 && running; ) {
        owed -= consume(owed);
        ledger.check();
      }
    }
  }

  private void send(int messages) {
    List<SendMessageBatchRequestEntry> entries = new ArrayList<>();
    for (int i = 0; i < messages; i++) {
      String body = Base64.getEncoder().encodeToString(ledger.issue(System.nanoTime()));
      entries.add(SendMessageBatchRequestEntry.builder().id("m" + i).messageBody(body).build());
    }
    requireNone(anyClient().sendMessageBatch(r -> r.queueUrl(url).entries(entries)).failed());
  }

  private int consume(int max) {
    int fresh = 0;
    List<DeleteMessageBatchRequestEntry> entries = new ArrayList<>();
    for (Message message :
        anyClient()
            .receiveMessage(r -> r.queueUrl(url).maxNumberOfMessages(max).waitTimeSeconds(1))
            .messages()) {
      fresh += ledger.arrive(Base64.getDecoder().decode(message.body())) ? 1 : 0;
      entries.add(
          DeleteMessageBatchRequestEntry.builder()
              .id("m" + entries.size())
              .receiptHandle(message.receiptHandle())
              .build());
    }
    if (!entries.isEmpty()) {
      requireNone(anyClient().deleteMessageBatch(r -> r.queueUrl(url).entries(entries)).failed());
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
        anyClient()
            .getQueueAttributes(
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
