package io.okuri.cli;

import static java.nio.charset.StandardCharsets.UTF_8;

import io.okuri.cli.console.CallerEnvironment;
import io.okuri.spi.ConditionalObjectStore;
import io.okuri.spi.StoreUrl;
import io.okuri.spi.Stores;
import java.io.ByteArrayInputStream;
import java.io.ByteArrayOutputStream;
import java.io.InputStream;
import java.io.OutputStream;
import java.io.PrintStream;
import java.nio.file.Path;
import java.util.List;
import java.util.Map;
import java.util.stream.IntStream;
import java.util.stream.Stream;

/** Runs the tool in this JVM. Immutable. */
public record InProcessCli(Path directory, Map<String, String> env, InputStream in) {
  /** On a file store under {@code directory}. */
  static InProcessCli in(Path directory) {
    return new InProcessCli(
        directory,
        Map.of("OKURI_STORE", directory.resolve("store").toString()),
        InputStream.nullInputStream());
  }

  /** The same, where the queue "jobs" exists. */
  public static InProcessCli withJobs(Path directory) {
    InProcessCli okuri = in(directory);
    okuri.run("create", "jobs").ok();
    return okuri;
  }

  InProcessCli withEnv(Map<String, String> env) {
    return new InProcessCli(directory, env, in);
  }

  InProcessCli reading(InputStream in) {
    return new InProcessCli(directory, env, in);
  }

  InProcessCli reading(byte[] bytes) {
    return reading(new ByteArrayInputStream(bytes));
  }

  InProcessCli reading(String text) {
    return reading(text.getBytes(UTF_8));
  }

  public RunResult run(String... args) {
    ByteArrayOutputStream out = new ByteArrayOutputStream();
    RunResult result = runInto(out, args);
    return new RunResult(result.exit(), out.toString(UTF_8), result.err());
  }

  RunResult runInto(OutputStream out, String... args) {
    ByteArrayOutputStream err = new ByteArrayOutputStream();
    CallerEnvironment caller =
        new CallerEnvironment(
            in, out, new PrintStream(err, true, UTF_8), env, directory, /* terminal= */ false);
    return new RunResult(Cli.run(caller, List.of(args)).number(), "", err.toString(UTF_8));
  }

  /** Its store, to harm behind its back. */
  ConditionalObjectStore store() {
    return Stores.open(StoreUrl.parse(env.get("OKURI_STORE")), InProcessCli.class.getClassLoader());
  }

  /** Sends the bodies "1", "2" and so on to "jobs". */
  public List<String> sendNumbers(int count) {
    List<String> numbers = IntStream.rangeClosed(1, count).mapToObj(Integer::toString).toList();
    reading(String.join("\n", numbers)).run("send", "jobs", "--lines", "-").ok();
    return numbers;
  }

  /** Sends one message to "jobs", and gives its id. */
  String send(String body, String... options) {
    String[] args =
        Stream.concat(Stream.of("send", "jobs", body), Stream.of(options)).toArray(String[]::new);
    return run(args).ok().out().strip();
  }

  /** One field of the status of a job in "jobs". */
  String job(String id, String field) {
    return run("job", "jobs", id).ok().field(field).get(0);
  }

  /** The state of a job in "jobs", once it has finished. */
  String outcome(String id) {
    return run("job", "jobs", id, "--wait", "1m").ok().field("state").get(0);
  }

  /** Claims the next message of "jobs" for an hour, and gives its receipt. */
  String claim() {
    return run("receive", "jobs", "--visibility", "1h").ok().field("receipt").get(0);
  }

  /** The bodies that are ready in "jobs". */
  List<String> readyBodies() {
    return run("peek", "jobs", "--all").ok().field("body");
  }

  /** One figure from the stats of "jobs". */
  public long stat(String name) {
    return Long.parseLong(run("stats", "jobs", "--json").ok().field(name).get(0));
  }
}
