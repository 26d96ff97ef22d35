package io.okuri.cli;

import static org.assertj.core.api.Assertions.assertThat;

import io.okuri.Message;
import io.okuri.fixtures.s3.MinioBucket;
import io.okuri.fixtures.s3.MinioExtension;
import java.io.Writer;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.Base64;
import java.util.Collections;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.Random;
import java.util.stream.IntStream;
import java.util.stream.Stream;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.extension.ExtendWith;

/** Backlogs that are large for a heap of 256 MB. */
final class BacklogIT extends ProcessTestBase {
  private static final int LINES = 100_000;
  private static final long MIB = 1 << 20;

  @Test
  void aHundredThousandLinesEachArriveOnceThroughADirectory() throws Exception {
    sendAndDrain();

    assertThat(storedFiles().stream().mapToLong(file -> file.toFile().length()).sum())
        .isLessThan(MIB);
  }

  @Test
  @ExtendWith(MinioExtension.class)
  void aHundredThousandLinesEachArriveOnceThroughMinio(MinioBucket bucket) throws Exception {
    use(bucket);

    sendAndDrain();

    assertThat(bucket.objects().values().stream().mapToLong(size -> size).sum()).isLessThan(MIB);
  }

  @Test
  void theLargestBodiesFitTheHeapInEveryFormat() throws Exception {
    String body = "送" + "x".repeat(Message.MAX_BODY_BYTES - 3);
    Files.write(directory.resolve("large.txt"), Collections.nCopies(4, body));
    processes.okuri("create", "jobs").ok();
    processes.okuri("send", "jobs", "--lines", "large.txt").ok();

    Path received = processes.startOkuri("receive", "jobs", "--all", "--ack").succeeded();

    assertThat(processes.okuri("send", "jobs", "--jsonl", received.toString()).ok().lines())
        .hasSize(4);
  }

  private void sendAndDrain() throws Exception {
    try (Writer file = Files.newBufferedWriter(directory.resolve("jobs.txt"))) {
      for (int number = 0; number < LINES; number++) {
        file.write(line(number) + "\n");
      }
    }
    processes.okuri("create", "jobs").ok();

    List<String> ids = processes.okuri("send", "jobs", "--lines", "jobs.txt").ok().lines();
    Path received = processes.startOkuri("receive", "jobs", "--all", "--ack").succeeded();
    processes.okuri("gc", "jobs").ok();

    assertThat(ids).hasSize(LINES);
    Map<String, Integer> awaited = new HashMap<>();
    IntStream.range(0, LINES).forEach(number -> awaited.put(ids.get(number), number));
    try (Stream<String> deliveries = Files.lines(received)) {
      deliveries.forEach(
          json -> {
            Integer number = awaited.remove(RunResult.field(json, "id"));
            assertThat(number).as("sent, and not received before").isNotNull();
            assertThat(RunResult.field(json, "body")).isEqualTo(line(number));
          });
    }
    assertThat(awaited.size()).as("never received").isZero();
  }

  private static String line(int number) {
    byte[] noise = new byte[768];
    new Random(number).nextBytes(noise);
    return number + " " + Base64.getEncoder().encodeToString(noise);
  }
}
