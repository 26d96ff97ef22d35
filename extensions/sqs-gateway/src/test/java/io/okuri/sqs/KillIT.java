package io.okuri.sqs;

import static org.assertj.core.api.Assertions.assertThat;

import io.okuri.fixtures.s3.MinioBucket;
import io.okuri.fixtures.s3.MinioExtension;
import java.util.ArrayList;
import java.util.List;
import java.util.Map;
import java.util.Set;
import java.util.UUID;
import java.util.concurrent.ConcurrentHashMap;
import java.util.concurrent.ExecutorService;
import java.util.concurrent.Executors;
import java.util.concurrent.Future;
import java.util.concurrent.atomic.AtomicInteger;
import java.util.function.BooleanSupplier;
import java.util.stream.Stream;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.Timeout;
import org.junit.jupiter.api.extension.ExtendWith;
import software.amazon.awssdk.core.exception.SdkClientException;
import software.amazon.awssdk.services.sqs.SqsClient;
import software.amazon.awssdk.services.sqs.model.DeleteMessageBatchRequestEntry;
import software.amazon.awssdk.services.sqs.model.Message;

@ExtendWith(MinioExtension.class)
@Timeout(300)
class KillIT {
  private static final int CLIENTS = 8;

  private final Set<String> acknowledged = ConcurrentHashMap.newKeySet();
  private final Set<String> received = ConcurrentHashMap.newKeySet();
  private final AtomicInteger throughVictim = new AtomicInteger();
  private final AtomicInteger cutOff = new AtomicInteger();
  private final List<Future<?>> producers = new ArrayList<>();
  private final List<Future<?>> consumers = new ArrayList<>();
  private volatile boolean sending = true;
  private volatile boolean receiving = true;

  @Test
  void noAcknowledgedSendIsLostWhenOneOfTwoGatewaysIsKilled(MinioBucket bucket) throws Exception {
    ExecutorService threads = Executors.newCachedThreadPool();
    try (GatewayProcess victim = GatewayProcess.start(bucket.storeUrl("q"), bucket.environment());
        GatewayProcess survivor = GatewayProcess.start(bucket.storeUrl("q"), bucket.environment());
        SqsClient toVictim = SqsClients.to(victim.uri());
        SqsClient toSurvivor = SqsClients.to(survivor.uri())) {
      String url =
          toVictim
              .createQueue(
                  r -> r.queueName("jobs").attributesWithStrings(Map.of("VisibilityTimeout", "3")))
              .queueUrl();
      for (int i = 0; i < CLIENTS; i++) {
        producers.add(
            threads.submit(() -> untilKilled(() -> throughVictim.addAndGet(send(toVictim, url)))));
        producers.add(threads.submit(() -> repeat(() -> sending, () -> send(toSurvivor, url))));
        // Each deletes through the other gateway what it received through its own.
        consumers.add(threads.submit(() -> untilKilled(() -> consume(toVictim, toSurvivor, url))));
        consumers.add(
            threads.submit(
                () -> repeat(() -> receiving, () -> consume(toSurvivor, toSurvivor, url))));
      }

      await(() -> throughVictim.get() >= 1_000);
      victim.kill();
      int atTheKill = acknowledged.size();
      await(() -> acknowledged.size() >= atTheKill + 1_000);
      sending = false;
      for (Future<?> producer : producers) {
        producer.get();
      }
      await(() -> isEmpty(toSurvivor, url));
      receiving = false;
      for (Future<?> consumer : consumers) {
        consumer.get();
      }

      assertThat(cutOff).hasValue(2 * CLIENTS);
      assertThat(acknowledged.stream().filter(body -> !received.contains(body))).isEmpty();
    } finally {
      threads.shutdownNow();
    }
  }

  private int send(SqsClient sqs, String url) {
    List<String> bodies =
        Stream.generate(() -> UUID.randomUUID().toString().repeat(20)).limit(10).toList();
    assertThat(
            sqs.sendMessageBatch(r -> r.queueUrl(url).entries(SqsClients.entries(bodies))).failed())
        .isEmpty();
    acknowledged.addAll(bodies);
    return bodies.size();
  }

  private void consume(SqsClient from, SqsClient deleter, String url) {
    List<Message> messages =
        from.receiveMessage(r -> r.queueUrl(url).maxNumberOfMessages(10).waitTimeSeconds(1))
            .messages();
    messages.forEach(message -> received.add(message.body()));
    List<DeleteMessageBatchRequestEntry> entries =
        messages.stream()
            .map(
                m ->
                    DeleteMessageBatchRequestEntry.builder()
                        .id(m.messageId())
                        .receiptHandle(m.receiptHandle())
                        .build())
            .toList();
    if (!entries.isEmpty()) {
      assertThat(deleter.deleteMessageBatch(r -> r.queueUrl(url).entries(entries)).failed())
          .isEmpty();
    }
  }

  private void untilKilled(Runnable step) {
    try {
      repeat(() -> true, step);
    } catch (SdkClientException noConnection) {
      cutOff.incrementAndGet();
    }
  }

  /** A client that has failed fails the test now, not at its timeout. */
  private void await(BooleanSupplier condition) throws Exception {
    while (!condition.getAsBoolean()) {
      for (Future<?> ended :
          Stream.concat(producers.stream(), consumers.stream()).filter(Future::isDone).toList()) {
        ended.get();
      }
      Thread.sleep(50);
    }
  }

  private static void repeat(BooleanSupplier condition, Runnable step) {
    while (condition.getAsBoolean()) {
      step.run();
    }
  }

  private static boolean isEmpty(SqsClient sqs, String url) {
    Map<String, String> counts =
        sqs.getQueueAttributes(
                r ->
                    r.queueUrl(url)
                        .attributeNamesWithStrings(
                            "ApproximateNumberOfMessages", "ApproximateNumberOfMessagesNotVisible"))
            .attributesAsStrings();
    return counts.values().stream().allMatch("0"::equals);
  }
}
