package io.okuri.cli;

import static java.nio.charset.StandardCharsets.UTF_8;
import static org.assertj.core.api.Assertions.assertThat;

import io.okuri.cli.Processes.Running;
import io.okuri.fixtures.s3.MinioBucket;
import io.okuri.fixtures.s3.MinioExtension;
import java.nio.file.Files;
import java.util.ArrayList;
import java.util.HashSet;
import java.util.List;
import java.util.Set;
import java.util.concurrent.TimeUnit;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.extension.ExtendWith;

/** Three senders and three receivers share a queue, and most of them are killed while busy. */
final class KillIT extends ProcessTestBase {
  private static final String LINES = ("x".repeat(200) + "\n").repeat(250);

  @Test
  void everyPrintedIdIsDeliveredThroughADirectory() throws Exception {
    assertThat(idsLostToKills()).isEmpty();
  }

  @Test
  @ExtendWith(MinioExtension.class)
  void everyPrintedIdIsDeliveredThroughMinio(MinioBucket bucket) throws Exception {
    use(bucket);

    assertThat(idsLostToKills()).isEmpty();
  }

  private Set<String> idsLostToKills() throws Exception {
    processes.okuri("create", "jobs", "--visibility", "2s").ok();
    List<Running> senders = new ArrayList<>();
    List<Running> receivers = new ArrayList<>();
    for (int i = 0; i < 3; i++) {
      senders.add(processes.startOkuri("send", "jobs", "--lines", "-", "--linger", "10ms"));
      receivers.add(processes.startOkuri("receive", "jobs", "--all", "--ack", "--wait", "1h"));
    }

    for (int victim = 0; victim < 2; victim++) {
      List<Running> alive = senders.subList(victim, 3);
      feedUntilItPrints(senders.get(victim), alive);
      feedUntilItPrints(receivers.get(victim), alive);
      senders.get(victim).kill();
      receivers.get(victim).kill();
    }
    feedUntilItPrints(senders.get(2), senders.subList(2, 3));
    senders.get(2).process().getOutputStream().close();
    senders.get(2).succeeded();
    awaitEmptyQueue(receivers.get(2));

    Set<String> lost = new HashSet<>();
    for (Running sender : senders) {
      lost.addAll(sender.wholeLines());
    }
    assertThat(lost).isNotEmpty();
    for (Running receiver : receivers) {
      receiver.wholeLines().forEach(line -> lost.remove(RunResult.field(line, "id")));
    }
    return lost;
  }

  /** Keeps the senders busy until a process shows that it is at work. */
  private static void feedUntilItPrints(Running watched, List<Running> senders) throws Exception {
    long before = Files.size(watched.out());
    do {
      for (Running sender : senders) {
        sender.process().getOutputStream().write(LINES.getBytes(UTF_8));
        sender.process().getOutputStream().flush();
      }
      assertAlive(watched);
    } while (Files.size(watched.out()) == before);
  }

  private void awaitEmptyQueue(Running receiver) throws Exception {
    while (!processes
        .okuri("stats", "jobs", "--json")
        .ok()
        .out()
        .contains("\"ready\":0,\"inFlight\":0,")) {
      assertAlive(receiver);
    }
  }

  /** Gives it a moment to die, which also paces the loops that ask. */
  private static void assertAlive(Running running) throws Exception {
    boolean ended = running.process().waitFor(25, TimeUnit.MILLISECONDS);
    assertThat(ended).as(Files.readString(running.err())).isFalse();
  }
}
