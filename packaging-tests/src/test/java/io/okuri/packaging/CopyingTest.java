package io.okuri.packaging;

import static org.assertj.core.api.Assertions.assertThat;

import com.azure.core.util.BinaryData;
import com.azure.storage.blob.BlobContainerClient;
import com.azure.storage.blob.BlobServiceClientBuilder;
import io.okuri.Delivery;
import io.okuri.Message;
import io.okuri.MessageQueue;
import io.okuri.Okuri;
import io.okuri.OkuriOptions;
import io.okuri.QueueOptions;
import io.okuri.QueueStats;
import io.okuri.ReceiveOptions;
import io.okuri.SendResult;
import io.okuri.azure.AzureStore;
import io.okuri.fixtures.azure.AzureContainer;
import io.okuri.fixtures.azure.AzuriteExtension;
import io.okuri.fixtures.s3.MinioBucket;
import io.okuri.fixtures.s3.MinioExtension;
import io.okuri.s3.S3Store;
import io.okuri.spi.ConditionalObjectStore;
import io.okuri.spi.StoreUrl;
import io.okuri.spi.Stores;
import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.time.Clock;
import java.time.Duration;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.UUID;
import java.util.concurrent.ConcurrentLinkedQueue;
import java.util.stream.IntStream;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.Timeout;
import org.junit.jupiter.api.extension.ExtendWith;
import org.junit.jupiter.api.io.TempDir;

/** A stopped queue is nothing but its objects, wherever they are copied to. */
@ExtendWith(MinioExtension.class)
@Timeout(600)
final class CopyingTest {
  private static final String PREFIX = "prod";
  private static final int SHARDS = 3;
  private static final Duration HOUR = Duration.ofHours(1);

  /** The bodies of the messages that have not been acked. */
  private final Map<UUID, String> owed = new HashMap<>();

  private final MinioBucket bucket;
  private final List<Message> keyed;
  private final List<SendResult> firstSends;
  private final List<Delivery> claimed;
  private final QueueStats stats;

  /** Fills a queue on MinIO, and stops it. */
  CopyingTest(MinioBucket bucket) {
    this.bucket = bucket;
    // The keys spread these over the shards, and their size puts them in segments.
    keyed =
        IntStream.range(0, 120)
            .mapToObj(n -> Message.of(n + "x".repeat(5_000)).withDedupKey("key-" + n))
            .toList();
    try (ConditionalObjectStore store =
            S3Store.builder(StoreUrl.parse(bucket.storeUrl(PREFIX)))
                .credentials(bucket::credentials)
                .build();
        Okuri okuri = Okuri.open(store, OkuriOptions.defaults())) {
      MessageQueue jobs =
          okuri.openOrCreate(
              "jobs",
              QueueOptions.none().withShards(SHARDS).withVisibility(HOUR).withDedupWindow(HOUR));
      firstSends = send(jobs, keyed);
      send(
          jobs,
          IntStream.range(0, 30).mapToObj(n -> Message.of("later " + n).withDelay(HOUR)).toList());
      send(jobs, List.of(Message.of("small enough to ride in the manifest")));
      ack(jobs, jobs.receive(ReceiveOptions.upTo(10)));
      claimed = jobs.receive(ReceiveOptions.upTo(10));
      stats = jobs.stats();
    }

    assertThat(stats)
        .returns(30L, QueueStats::delayed)
        .returns(10L, QueueStats::inFlight)
        .returns(101L, QueueStats::ready);
    for (int shard = 0; shard < SHARDS; shard++) {
      String segment = PREFIX + "/data/jobs/" + shard + "/.*\\.segment";
      assertThat(bucket.objects().keySet()).anyMatch(key -> key.matches(segment), segment);
    }
  }

  @Test
  void toADirectory(@TempDir Path directory) throws IOException {
    for (String key : bucket.objects().keySet()) {
      Path file = directory.resolve(key);
      Files.createDirectories(file.getParent());
      Files.write(file, download(key));
    }

    try (ConditionalObjectStore copy = Stores.open(directory.resolve(PREFIX).toString())) {
      carriesOn(copy);
    }
  }

  @Test
  @ExtendWith(AzuriteExtension.class)
  void toAzurite(AzureContainer container) {
    BlobContainerClient blobs =
        new BlobServiceClientBuilder()
            .connectionString(container.connectionString())
            .buildClient()
            .getBlobContainerClient(container.name());
    for (String key : bucket.objects().keySet()) {
      blobs.getBlobClient("elsewhere/" + key).upload(BinaryData.fromBytes(download(key)));
    }

    try (ConditionalObjectStore copy =
        AzureStore.builder(StoreUrl.parse(container.storeUrl("elsewhere/" + PREFIX)))
            .connectionString(container.connectionString())
            .build()) {
      carriesOn(copy);
    }
  }

  private void carriesOn(ConditionalObjectStore copy) {
    try (Okuri okuri = Okuri.open(copy, OkuriOptions.defaults())) {
      MessageQueue jobs = okuri.queue("jobs");

      assertThat(jobs.admin().check().damage()).isEmpty();
      assertThat(jobs.stats())
          .returns(stats.ready(), QueueStats::ready)
          .returns(stats.inFlight(), QueueStats::inFlight)
          .returns(stats.delayed(), QueueStats::delayed)
          .returns(stats.deadLetters(), QueueStats::deadLetters);
      assertThat(jobs.sendAll(keyed))
          .allMatch(SendResult::repeat)
          .map(SendResult::id)
          .isEqualTo(firstSends.stream().map(SendResult::id).toList());
      ack(jobs, claimed.subList(0, 5));
    }

    // By then the delays have passed, and the other claims have run out.
    Clock later = Clock.offset(Clock.systemUTC(), HOUR.multipliedBy(2));
    try (Okuri okuri = Okuri.open(copy, OkuriOptions.defaults().withClock(later))) {
      MessageQueue jobs = okuri.queue("jobs");
      ConcurrentLinkedQueue<Map.Entry<UUID, String>> handled = new ConcurrentLinkedQueue<>();

      jobs.worker(job -> handled.add(Map.entry(job.id(), job.text())))
          .concurrency(32)
          .untilEmpty()
          .run();

      assertThat(handled).containsExactlyInAnyOrderElementsOf(owed.entrySet());
    }
  }

  private List<SendResult> send(MessageQueue jobs, List<Message> messages) {
    List<SendResult> results = jobs.sendAll(messages);
    for (int n = 0; n < messages.size(); n++) {
      owed.put(results.get(n).id(), messages.get(n).text());
    }
    return results;
  }

  private void ack(MessageQueue jobs, List<Delivery> deliveries) {
    for (Delivery delivery : deliveries) {
      jobs.ack(delivery.receipt());
      owed.remove(delivery.id());
    }
  }

  private byte[] download(String key) {
    return bucket
        .client()
        .getObjectAsBytes(get -> get.bucket(bucket.name()).key(key))
        .asByteArray();
  }
}
