package io.okuri.cli;

import static java.util.stream.Collectors.joining;
import static org.assertj.core.api.Assertions.assertThat;

import io.okuri.cli.Processes.Running;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.stream.IntStream;
import org.junit.jupiter.api.BeforeEach;
import org.junit.jupiter.api.Test;

/** Stalls a queue in five ways, and asks a new process why. */
final class StatusIT extends ProcessTestBase {
  private InProcessCli okuri;

  @BeforeEach
  void setUp() {
    okuri = InProcessCli.in(directory);
  }

  @Test
  void paused() throws Exception {
    okuri.run("create", "jobs").ok();
    assertThat(okuri.run("status", "jobs").ok().lines())
        .singleElement()
        .asString()
        .startsWith("ok");

    okuri.run("pause", "jobs").ok();

    assertThat(status()).contains("STALLED  paused");
  }

  @Test
  void aHungHolder() throws Exception {
    okuri.run("create", "jobs", "--visibility", "1s").ok();
    String id = okuri.run("send", "jobs", "a").ok().lines().get(0);

    String hang = "while kill -0 $PPID; do sleep 0.1; done";
    Running worker = processes.startOkuri("work", "jobs", "--", "sh", "-c", hang);
    Await.until(() -> okuri.run("status", "jobs").out().contains("renewing"));

    assertThat(status()).contains("slow holder", Long.toString(worker.process().pid()), id);
  }

  @Test
  void aBlockedGroup() throws Exception {
    okuri.run("create", "jobs", "--fifo").ok();
    String id = okuri.run("send", "jobs", "a", "b", "--group", "acme").ok().lines().get(0);
    String receipt = okuri.run("receive", "jobs").ok().field("receipt").get(0);

    okuri.run("nack", "jobs", receipt, "--delay", "1h").ok();

    assertThat(status()).contains("blocked group", "acme", id);
  }

  @Test
  void theCap() throws Exception {
    okuri.run("create", "jobs", "--fifo", "--visibility", "1h").ok();
    String aGroupEach =
        IntStream.range(0, 30_000)
            .mapToObj(i -> "{\"body\":\"a\",\"group\":" + i + "}\n")
            .collect(joining());
    okuri.reading(aGroupEach).run("send", "jobs", "--jsonl", "-").ok();

    assertThat(okuri.run("receive", "jobs", "--all").lines()).hasSizeLessThan(30_000);

    assertThat(status()).contains("STALLED  cap");
  }

  @Test
  void aDamagedSegment() throws Exception {
    okuri.run("create", "jobs").ok();
    okuri.run("send", "jobs", "a".repeat(100_000)).ok();
    Path segment =
        storedFiles().stream()
            .filter(file -> file.toString().endsWith(".segment"))
            .findFirst()
            .orElseThrow();

    Files.write(segment, new byte[100]);

    assertThat(status()).contains("STALLED  damage", segment.getFileName().toString());
  }

  private String status() throws Exception {
    return processes.okuri("status", "jobs").out();
  }
}
