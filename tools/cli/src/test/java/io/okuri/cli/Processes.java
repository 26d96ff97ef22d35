package io.okuri.cli;

import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.ArrayList;
import java.util.HashMap;
import java.util.List;
import java.util.Map;

/** Runs programs as real processes, with their output in files. None outlives its test. */
final class Processes implements AutoCloseable {
  static final Path JAVA_HOME = Path.of(System.getProperty("java.home"));
  static final Path TARGET = Path.of("target").toAbsolutePath();

  /** A process that was started. */
  record Running(Process process, Path out, Path err) {
    /** Waits for it to succeed in silence, and gives the file of its output. */
    Path succeeded() throws IOException, InterruptedException {
      new RunResult(process.waitFor(), "", Files.readString(err)).ok();
      return out;
    }

    RunResult result() throws IOException, InterruptedException {
      return new RunResult(process.waitFor(), Files.readString(out), Files.readString(err));
    }

    /** Sends SIGTERM. */
    void terminate() {
      process.toHandle().destroy();
    }

    /** As kill -9. */
    void kill() throws InterruptedException {
      process.destroyForcibly().waitFor();
    }

    /** The lines that it printed in full. */
    List<String> wholeLines() throws IOException {
      return Await.wholeLines(out);
    }
  }

  private final Path directory;
  private final Map<String, String> env = new HashMap<>();
  private final List<String> javaOptions = new ArrayList<>();
  private final List<Process> started = new ArrayList<>();

  Processes(Path directory) {
    this.directory = directory;
    env.put("PATH", System.getenv("PATH"));
    env.put("AWS_EC2_METADATA_DISABLED", "true");
    env.put("NO_GCE_CHECK", "true");
    javaOptions.add("-Djava.io.tmpdir=" + directory); // A killed worker leaves files there.
  }

  /** The whole environment of later processes, to be changed at will. */
  Map<String, String> env() {
    return env;
  }

  /** More options for the JVMs of later processes, to be changed at will. */
  List<String> javaOptions() {
    return javaOptions;
  }

  /** Starts the packaged tool, with a heap of 256 MB. */
  Running startOkuri(String... args) throws IOException {
    return startOkuriUnder(List.of(), args);
  }

  /** The same, as the last arguments of another command. */
  Running startOkuriUnder(List<String> wrapper, String... args) throws IOException {
    return startBuild(TARGET, wrapper, args);
  }

  /** Starts the tool that is packaged in the directory {@code build}. */
  Running startOkuriFrom(Path build, String... args) throws IOException {
    return startBuild(build, List.of(), args);
  }

  private Running startBuild(Path build, List<String> wrapper, String... args) throws IOException {
    List<String> command = new ArrayList<>(wrapper);
    command.add(JAVA_HOME.resolve("bin/java").toString());
    command.add("-XX:TieredStopAtLevel=1"); // It ends before the optimizing compiler pays off.
    command.addAll(javaOptions);
    command.addAll(List.of("-Xmx256m", "-jar", build.resolve("okuri-cli.jar").toString()));
    command.addAll(List.of(args));
    return start(command.toArray(String[]::new));
  }

  RunResult okuri(String... args) throws IOException, InterruptedException {
    return startOkuri(args).result();
  }

  Running start(String... command) throws IOException {
    Path out = Files.createTempFile(directory, "process", ".out");
    Path err = Files.createTempFile(directory, "process", ".err");
    ProcessBuilder builder =
        new ProcessBuilder(command)
            .directory(directory.toFile())
            .redirectOutput(out.toFile())
            .redirectError(err.toFile());
    builder.environment().clear();
    builder.environment().putAll(env);
    Process process = builder.start();
    started.add(process);
    return new Running(process, out, err);
  }

  @Override
  public void close() {
    started.forEach(process -> process.destroyForcibly().onExit().join());
  }
}
