package io.okuri.gcs;

import static org.assertj.core.api.Assertions.assertThat;

import io.okuri.Delivery;
import io.okuri.Finding;
import io.okuri.Finding.Severity;
import io.okuri.Message;
import io.okuri.MessageQueue;
import io.okuri.Okuri;
import io.okuri.OkuriOptions;
import io.okuri.ReceiveOptions;
import io.okuri.fixtures.gcs.GcsBucket;
import io.okuri.fixtures.gcs.GcsExtension;
import io.okuri.fixtures.net.Fault;
import io.okuri.fixtures.net.FaultProxy;
import java.io.IOException;
import java.time.Duration;
import java.util.List;
import java.util.concurrent.CompletableFuture;
import java.util.stream.IntStream;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.extension.ExtendWith;
import org.junit.jupiter.api.parallel.Execution;
import org.junit.jupiter.api.parallel.ExecutionMode;

/** The real engine on the stand-in, which takes one write a second to a key. */
@ExtendWith(GcsExtension.class)
@Execution(ExecutionMode.CONCURRENT)
final class GcsQueueTest {
  private static final OkuriOptions EAGER = OkuriOptions.defaults().withLinger(Duration.ZERO);

  @Test
  void aSendWhoseReplyIsLostIsStoredOnce(GcsBucket bucket) throws IOException {
    try (FaultProxy proxy = FaultProxy.to(bucket.endpoint());
        Okuri okuri = Okuri.open(bucket.behind(proxy).storeUrl("prod"), EAGER)) {
      MessageQueue jobs = okuri.openOrCreate("jobs");
      proxy.onNext(request -> request.target().startsWith("/upload/"), new Fault.DropReply());

      jobs.send(Message.of("once"));

      assertThat(proxy.pendingFaults()).isEmpty();
    }
    try (Okuri other = Okuri.open(bucket.storeUrl("prod"))) {
      assertThat(other.queue("jobs").receive(ReceiveOptions.upTo(10)))
          .map(Delivery::text)
          .containsExactly("once");
    }
  }

  @Test
  void aSingleWriterMeetsNo429(GcsBucket bucket) {
    int commits = 40; // more than two laps of the manifest ring
    try (Okuri okuri = Okuri.open(bucket.storeUrl("prod"), EAGER)) {
      MessageQueue jobs = okuri.openOrCreate("jobs");
      for (int i = 0; i < commits; i++) {
        jobs.send(Message.of("job " + i));
      }
      jobs.send(Message.of(new byte[256 << 10])); // has a segment, which its ack deletes

      List<Delivery> deliveries = jobs.receive(ReceiveOptions.upTo(100));
      assertThat(deliveries).hasSize(commits + 1);
      jobs.ackAll(deliveries.stream().map(Delivery::receipt).toList());
    }

    assertThat(bucket.state().throttled()).isZero();
  }

  @Test
  void fourWritersLoseNothing(GcsBucket bucket) {
    String url = bucket.storeUrl("prod");
    try (Okuri reader = Okuri.open(url)) {
      MessageQueue jobs = reader.openOrCreate("jobs");

      List<CompletableFuture<Void>> writers =
          IntStream.range(0, 4)
              .mapToObj(
                  writer ->
                      CompletableFuture.runAsync(
                          () -> sendTen(url, writer), task -> new Thread(task).start()))
              .toList();
      writers.forEach(CompletableFuture::join);

      assertThat(jobs.receive(ReceiveOptions.upTo(100)))
          .map(Delivery::text)
          .hasSize(40)
          .doesNotHaveDuplicates();
    }
  }

  @Test
  void theDoctorFindsNothingWrong(GcsBucket bucket) {
    try (Okuri okuri = Okuri.open(bucket.storeUrl("prod"))) {
      assertThat(okuri.doctor().findings())
          .map(Finding::severity)
          .isNotEmpty()
          .doesNotContain(Severity.FAILURE, Severity.UNSEEN);
    }
    assertThat(bucket.objects()).isEmpty();
  }

  private static void sendTen(String url, int writer) {
    try (Okuri okuri = Okuri.open(url, EAGER)) {
      MessageQueue jobs = okuri.queue("jobs");
      for (int i = 0; i < 10; i++) {
        jobs.send(Message.of(writer + "-" + i));
      }
    }
  }
}
