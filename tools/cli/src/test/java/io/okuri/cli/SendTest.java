package io.okuri.cli;

import static java.nio.charset.StandardCharsets.UTF_8;
import static org.assertj.core.api.Assertions.assertThat;

import io.okuri.Message;
import java.io.BufferedReader;
import java.io.ByteArrayOutputStream;
import java.io.IOException;
import java.io.InputStreamReader;
import java.io.OutputStream;
import java.io.PipedInputStream;
import java.io.PipedOutputStream;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.Base64;
import java.util.List;
import java.util.Map;
import java.util.Random;
import java.util.concurrent.CompletableFuture;
import java.util.stream.Collectors;
import java.util.stream.IntStream;
import java.util.stream.Stream;
import org.junit.jupiter.api.BeforeEach;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.Timeout;
import org.junit.jupiter.api.io.TempDir;

final class SendTest {
  @TempDir Path directory;
  private InProcessCli okuri;

  @BeforeEach
  void setUp() {
    okuri = InProcessCli.withJobs(directory);
  }

  @Test
  void eachArgumentIsABodyExactlyAsTyped() {
    List<String> bodies =
        List.of("", "@file", "${HOME}", "\"quoted\"", "two\nlines", "送り📦", "--help");
    String[] args =
        Stream.concat(Stream.of("send", "jobs", "--"), bodies.stream()).toArray(String[]::new);

    List<String> ids = okuri.run(args).ok().lines();

    RunResult peeked = okuri.run("peek", "jobs", "--all").ok();
    assertThat(peeked.field("body")).isEqualTo(bodies);
    assertThat(peeked.field("id")).isEqualTo(ids);
  }

  @Test
  void idsComeInInputOrderBeyondOneWindow() {
    List<String> bodies = IntStream.range(0, 70_000).mapToObj(Integer::toString).toList();

    List<String> ids =
        okuri.reading(String.join("\n", bodies)).run("send", "jobs", "--lines", "-").ok().lines();

    Map<String, String> bodyOf =
        okuri.run("peek", "jobs", "--all").ok().lines().stream()
            .collect(
                Collectors.toMap(l -> RunResult.field(l, "id"), l -> RunResult.field(l, "body")));
    assertThat(ids.stream().map(bodyOf::get).toList()).isEqualTo(bodies);
  }

  @Test
  void attributesGoOnEveryMessageAndALinesOwnWin() {
    okuri.run("send", "jobs", "a", "--attr", "k=v=w", "--attr", "empty=").ok();
    okuri
        .reading("{\"body\":\"b\",\"attributes\":{\"k\":\"own\"}}")
        .run("send", "jobs", "--jsonl", "-", "--attr", "k=flag", "--attr", "j=flag")
        .ok();

    assertThat(okuri.run("peek", "jobs", "--all").out())
        .contains("{\"empty\":\"\",\"k\":\"v=w\"}", "{\"j\":\"flag\",\"k\":\"own\"}");
  }

  @Test
  void aFileOfTheLargestSizeComesBackIdenticalThroughPeekAndJsonl() throws IOException {
    byte[] body = new byte[Message.MAX_BODY_BYTES];
    new Random(1).nextBytes(body);
    Files.write(directory.resolve("blob"), body);
    okuri.run("create", "first").ok();
    okuri.run("send", "first", "--file", "blob", "--attr", "kind=blob").ok();

    okuri.reading(okuri.run("peek", "first").ok().out()).run("send", "jobs", "--jsonl", "-").ok();

    RunResult received = okuri.run("receive", "jobs").ok();
    assertThat(Base64.getDecoder().decode(received.field("bodyBase64").get(0))).isEqualTo(body);
    assertThat(received.out().contains("{\"kind\":\"blob\"}")).isTrue();
  }

  @Test
  void aFileOverTheLimitIsRefusedWithoutReadingItAll() {
    okuri
        .reading(FaultyStreams.endless("", 'x'))
        .run("send", "jobs", "--file", "-")
        .failed(1, "16 MiB");
  }

  @Test
  void emptyInputSucceedsButNotInSilence() {
    RunResult result = okuri.reading("\n").run("send", "jobs", "--lines", "-");

    assertThat(result.exit()).isZero();
    assertThat(result.err()).contains("nothing was sent");
  }

  @Test
  void aMissingFileIsNamedWithWhereToResume() throws IOException {
    Files.writeString(directory.resolve("here"), "a");

    okuri.run("send", "jobs", "--lines", "absent").failed(1, "cannot read", "absent");
    okuri
        .run("send", "jobs", "--file", "here", "--file", "absent")
        .failed(1, "absent", "1 message was sent before it", "resume from file 2");
  }

  @Test
  void aBadLineStopsTheSendAndTheFixedFileResumesFromIt() {
    String start = "{\"body\":\"a\"}\n\n{\"body\":\"b\"}\n";
    String end = "\n{\"body\":\"d\"}\n";

    RunResult stopped = okuri.reading(start + "{oops" + end).run("send", "jobs", "--jsonl", "-");

    stopped.failed(1, "line 4: bad JSON", "2 messages were sent before it", "--from-line 4");
    assertThat(stopped.lines()).hasSize(2);

    okuri
        .reading(start + "{\"body\":\"c\"}" + end)
        .run("send", "jobs", "--jsonl", "-", "--from-line", "4")
        .ok();
    assertThat(okuri.readyBodies()).containsExactly("a", "b", "c", "d");
  }

  @Test
  @Timeout(50)
  void theEndOfInputEndsTheLinger() {
    assertThat(okuri.run("send", "jobs", "a", "--linger", "1m").ok().lines()).hasSize(1);
  }

  @Test
  @Timeout(50)
  void aFullWindowOfTinyMessagesDoesNotWaitOutTheLinger() {
    RunResult result =
        okuri.reading("a\n".repeat(70_000)).run("send", "jobs", "--lines", "-", "--linger", "1m");

    assertThat(result.ok().lines()).hasSize(70_000);
  }

  @Test
  @Timeout(60)
  void anIdIsPrintedWhileTheInputIsIdle() throws IOException {
    PipedOutputStream keyboard = new PipedOutputStream();
    InProcessCli typing = okuri.reading(new PipedInputStream(keyboard));
    PipedInputStream screen = new PipedInputStream();
    OutputStream out = new PipedOutputStream(screen);
    CompletableFuture<RunResult> send =
        CompletableFuture.supplyAsync(() -> typing.runInto(out, "send", "jobs", "--lines", "-"));

    keyboard.write("a\n".getBytes(UTF_8));
    keyboard.flush();
    String id = new BufferedReader(new InputStreamReader(screen, UTF_8)).readLine();

    assertThat(okuri.run("peek", "jobs").field("id")).containsExactly(id);
    keyboard.close();
    send.join().ok();
  }

  @Test
  void aWriteErrorStopsTheSendAndSaysHowFarItGot() {
    OutputStream full = FaultyStreams.filling(new ByteArrayOutputStream(), 0);

    RunResult result =
        okuri.reading("a\n".repeat(200_000)).runInto(full, "send", "jobs", "--lines", "-");

    long stored = okuri.stat("ready");
    assertThat(stored).isLessThan(200_000);
    result.failed(1, "cannot write to standard output", "--from-line " + (stored + 1) + "\n");
  }
}
