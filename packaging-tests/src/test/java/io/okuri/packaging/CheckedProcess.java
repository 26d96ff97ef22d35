package io.okuri.packaging;

import static org.assertj.core.api.Assertions.assertThat;

import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.time.Duration;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.concurrent.TimeUnit;
import java.util.stream.Stream;

/** A child process that must succeed. */
record CheckedProcess(Path directory, Map<String, String> environment) {
  private static final Duration PATIENCE = Duration.ofMinutes(20);

  static CheckedProcess in(Path directory) {
    return new CheckedProcess(directory, Map.of());
  }

  CheckedProcess with(Map<String, String> variables) {
    Map<String, String> all = new HashMap<>(environment);
    all.putAll(variables);
    return new CheckedProcess(directory, all);
  }

  /** Runs a program to its end, and gives the lines of its standard output. */
  List<String> run(Object... words) throws IOException, InterruptedException {
    List<String> line = Stream.of(words).map(Object::toString).toList();
    Path out = Files.createTempFile(directory, "out", ".txt");
    Path err = Files.createTempFile(directory, "err", ".txt");
    ProcessBuilder builder =
        new ProcessBuilder(line)
            .directory(directory.toFile())
            .redirectOutput(out.toFile())
            .redirectError(err.toFile());
    builder.environment().putAll(environment);
    Process process = builder.start();
    try {
      boolean succeeded =
          process.waitFor(PATIENCE.toSeconds(), TimeUnit.SECONDS) && process.exitValue() == 0;
      assertThat(succeeded)
          .withFailMessage("%s failed:%n%s%s", line, Files.readString(out), Files.readString(err))
          .isTrue();
      return Files.readAllLines(out);
    } finally {
      process.descendants().forEach(ProcessHandle::destroyForcibly);
      process.destroyForcibly();
    }
  }
}
