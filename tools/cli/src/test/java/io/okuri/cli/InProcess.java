package io.okuri.cli;

import static java.nio.charset.StandardCharsets.UTF_8;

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

/** Runs the tool in this JVM. Immutable. */
record InProcess(Path directory, Map<String, String> env, InputStream in) {
  /** On a file store under {@code directory}. */
  static InProcess in(Path directory) {
    return new InProcess(
        directory,
        Map.of("OKURI_STORE", directory.resolve("store").toString()),
        InputStream.nullInputStream());
  }

  /** The same, where the queue "jobs" exists. */
  static InProcess withJobs(Path directory) {
    InProcess okuri = in(directory);
    okuri.run("create", "jobs").ok();
    return okuri;
  }

  InProcess withEnv(Map<String, String> env) {
    return new InProcess(directory, env, in);
  }

  InProcess reading(InputStream in) {
    return new InProcess(directory, env, in);
  }

  InProcess reading(byte[] bytes) {
    return reading(new ByteArrayInputStream(bytes));
  }

  InProcess reading(String text) {
    return reading(text.getBytes(UTF_8));
  }

  Result run(String... args) {
    ByteArrayOutputStream out = new ByteArrayOutputStream();
    Result result = runInto(out, args);
    return new Result(result.exit(), out.toString(UTF_8), result.err());
  }

  Result runInto(OutputStream out, String... args) {
    ByteArrayOutputStream err = new ByteArrayOutputStream();
    Shell shell =
        new Shell(
            in, out, new PrintStream(err, true, UTF_8), env, directory, /* terminal= */ false);
    return new Result(Cli.run(shell, List.of(args)).number(), "", err.toString(UTF_8));
  }

  /** Its store, to harm behind its back. */
  ConditionalObjectStore store() {
    return Stores.open(StoreUrl.parse(env.get("OKURI_STORE")), InProcess.class.getClassLoader());
  }

  /** Sends the bodies "1", "2" and so on to "jobs". */
  List<String> sendNumbers(int count) {
    List<String> numbers = IntStream.rangeClosed(1, count).mapToObj(Integer::toString).toList();
    reading(String.join("\n", numbers)).run("send", "jobs", "--lines", "-").ok();
    return numbers;
  }

  /** The bodies that are ready in "jobs". */
  List<String> readyBodies() {
    return run("peek", "jobs", "--all").ok().field("body");
  }

  /** One figure from the stats of "jobs". */
  long stat(String name) {
    return Long.parseLong(run("stats", "jobs", "--json").ok().field(name).get(0));
  }
}
