package io.okuri.cli;

import static java.nio.charset.StandardCharsets.UTF_8;
import static org.assertj.core.api.Assertions.assertThat;

import java.io.ByteArrayOutputStream;
import java.io.OutputStream;
import java.nio.file.Path;
import java.time.Instant;
import java.util.HashSet;
import java.util.List;
import java.util.Set;
import java.util.concurrent.CompletableFuture;
import java.util.stream.IntStream;
import org.junit.jupiter.api.BeforeEach;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.Timeout;
import org.junit.jupiter.api.io.TempDir;

@Timeout(120)
final class ReceiveTest {
  @TempDir Path directory;
  private InProcessCli okuri;

  @BeforeEach
  void setUp() {
    okuri = InProcessCli.withJobs(directory);
  }

  @Test
  void aMessageIsOneLineOfJson() {
    String id = okuri.run("send", "jobs", "é\n\"", "--attr", "box=📦").ok().lines().get(0);

    String line = okuri.run("receive", "jobs").ok().out();

    assertThat(line)
        .isEqualTo(
            """
            {"id":"%s","body":"é\\n\\"","attributes":{"box":"📦"},"group":null,"attempt":1,\
            "sentAt":"%s","receipt":"%s"}
            """,
            id, Instant.parse(RunResult.field(line, "sentAt")), RunResult.field(line, "receipt"));
  }

  @Test
  void anEmptyQueueIsNoError() {
    assertThat(okuri.run("receive", "jobs", "--all", "--wait", "50ms").ok().out()).isEmpty();
  }

  @Test
  void noMoreAreClaimedThanWereAskedFor() {
    okuri.sendNumbers(12_000);

    assertThat(okuri.run("receive", "jobs").ok().lines()).hasSize(1);
    assertThat(okuri.run("receive", "jobs", "--max", "10500", "--ack").ok().lines())
        .hasSize(10_500);

    assertThat(okuri.stat("inFlight")).isEqualTo(1);
    assertThat(okuri.stat("ready")).isEqualTo(1_499);
  }

  @Test
  void aWaitingReceiveGetsALaterSend() {
    CompletableFuture<RunResult> waiting =
        CompletableFuture.supplyAsync(() -> okuri.run("receive", "jobs", "--wait", "1m"));

    okuri.run("send", "jobs", "a").ok();

    assertThat(waiting.join().ok().field("body")).containsExactly("a");
  }

  @Test
  void allWithAckPrintsEachOnceEvenWithNoVisibility() {
    List<String> bodies = okuri.sendNumbers(25_000);

    RunResult result = okuri.run("receive", "jobs", "--all", "--ack", "--visibility", "0").ok();

    assertThat(result.field("body")).hasSameSizeAs(bodies).doesNotHaveDuplicates();
    assertThat(okuri.stat("ready") + okuri.stat("inFlight")).isZero();
  }

  @Test
  void allWithoutAckPrintsEachOnceEvenWithNoVisibility() {
    List<String> bodies = okuri.sendNumbers(25_000);

    RunResult result = okuri.run("receive", "jobs", "--all", "--visibility", "0").ok();

    assertThat(result.field("body")).hasSameSizeAs(bodies).doesNotHaveDuplicates();
    assertThat(okuri.stat("ready")).isEqualTo(25_000);
    okuri.run("ack", "jobs", result.field("receipt").get(0)).ok();
  }

  @Test
  void allWithAWaitEndsWhenAMessageComesRoundAgain() {
    okuri.sendNumbers(1);

    RunResult result = okuri.run("receive", "jobs", "--all", "--visibility", "0", "--wait", "1h");

    assertThat(result.exit()).isZero();
    assertThat(result.field("body")).containsExactly("1");
    assertThat(result.err()).contains("came round again");
    assertThat(okuri.run("peek", "jobs").ok().field("attempt")).containsExactly("1");
  }

  @Test
  void oneReceiveDoesNotUseUpAMessagesAttempts() {
    okuri.sendNumbers(1);

    assertThat(okuri.run("receive", "jobs", "--max", "20", "--visibility", "0").ok().lines())
        .hasSize(1);
  }

  @Test
  void aWriteErrorSpendsNoAttempt() {
    okuri.run("configure", "jobs", "--max-attempts", "1").ok();
    okuri.sendNumbers(1);

    okuri
        .runInto(FaultyStreams.filling(new ByteArrayOutputStream(), 0), "receive", "jobs")
        .failed(1, "stays");

    assertThat(okuri.readyBodies()).containsExactly("1");
  }

  @Test
  void allWithAckTakesExpiredClaimsThatComeOneAtATime() {
    okuri.run("configure", "jobs", "--max-attempts", "2").ok();
    List<String> bodies = okuri.sendNumbers(20);
    okuri.run("receive", "jobs", "--all", "--visibility", "0").ok();

    assertThat(okuri.run("receive", "jobs", "--all", "--ack").ok().field("body")).isEqualTo(bodies);
  }

  @Test
  void aLongGroupIsDrainedInOrderWithAckAndOtherwiseSaidToBeLocked() {
    okuri.run("create", "orders", "--fifo", "--shards", "2").ok();
    List<String> bodies = IntStream.range(0, 25_000).mapToObj(Integer::toString).toList();
    okuri
        .reading(String.join("\n", bodies))
        .run("send", "orders", "--lines", "-", "--group", "g")
        .ok();

    assertThat(okuri.run("receive", "orders", "--all", "--visibility", "0").err())
        .contains("FIFO group");
    assertThat(okuri.run("receive", "orders", "--all", "--ack").ok().field("body"))
        .isEqualTo(bodies);
  }

  @Test
  void aWriteErrorAcksNothingUnwrittenAndGivesTheBatchBack() {
    List<String> bodies = okuri.sendNumbers(15_000);
    ByteArrayOutputStream disk = new ByteArrayOutputStream();

    okuri
        .runInto(FaultyStreams.filling(disk, 2_500_000), "receive", "jobs", "--all", "--ack")
        .failed(1, "cannot write to standard output: No space left on device");

    String written = disk.toString(UTF_8);
    RunResult wholeLines = new RunResult(0, written.substring(0, written.lastIndexOf('\n')), "");
    Set<String> safe = new HashSet<>(wholeLines.field("body"));
    safe.addAll(okuri.readyBodies());
    assertThat(safe).isEqualTo(Set.copyOf(bodies));
  }

  @Test
  void aMessageTakenOverBeforeItsAckIsReportedAsStale() {
    okuri.sendNumbers(1);
    OutputStream slowReader =
        new ByteArrayOutputStream() {
          @Override
          public synchronized void write(byte[] bytes, int offset, int length) {
            okuri.run("receive", "jobs").ok();
          }
        };

    okuri
        .runInto(slowReader, "receive", "jobs", "--ack", "--visibility", "0")
        .failed(3, "1 printed message could not be acked", "--visibility");
  }

  @Test
  void peekClaimsNothingAndHasNoReceipt() {
    okuri.sendNumbers(3);

    assertThat(okuri.run("peek", "jobs").ok().out()).hasLineCount(1).doesNotContain("receipt");
    assertThat(okuri.run("peek", "jobs", "--max", "2").ok().field("body"))
        .containsExactly("1", "2");
    assertThat(okuri.stat("ready")).isEqualTo(3);
  }

  @Test
  void aSecondAckIsStale() {
    String receipt = receive(1).get(0);

    assertThat(okuri.run("ack", "jobs", receipt).ok().out()).isEmpty();
    okuri.run("ack", "jobs", receipt).failed(3, "stale");
  }

  @Test
  void oneStaleReceiptIsNamedAndDoesNotStopTheOthers() {
    List<String> receipts = receive(2);
    okuri.run("ack", "jobs", receipts.get(1)).ok();

    okuri
        .run("ack", "jobs", receipts.get(0), receipts.get(1))
        .failed(3, "1 stale receipt of 2 (#2)");

    assertThat(okuri.stat("inFlight")).isZero();
  }

  @Test
  void aGarbledReceiptIsWrongUsageAndNotStale() {
    okuri.run("ack", "jobs", receive(1).get(0).substring(3)).failed(2, "receipt");
  }

  @Test
  void aNackedMessageComesBackAsTheNextAttempt() {
    okuri.run("nack", "jobs", receive(1).get(0)).ok();

    assertThat(okuri.run("receive", "jobs").ok().field("attempt")).containsExactly("2");
  }

  @Test
  void extendHidesAMessageAndKeepsItsReceipt() {
    okuri.sendNumbers(1);
    String receipt = okuri.run("receive", "jobs", "--visibility", "0").field("receipt").get(0);

    okuri.run("extend", "jobs", receipt, "--by", "1h").ok();

    assertThat(okuri.run("receive", "jobs").ok().out()).isEmpty();
    okuri.run("ack", "jobs", receipt).ok();
  }

  private List<String> receive(int count) {
    okuri.sendNumbers(count);
    return okuri.run("receive", "jobs", "--all", "--visibility", "1h").ok().field("receipt");
  }
}
