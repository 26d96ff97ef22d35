package io.okuri.benchmarks;

import io.okuri.Okuri;
import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.List;
import java.util.stream.Stream;

/** The whole process of {@code ./okuri send}, for one message to a {@code file:} store. */
record ColdStart(Path launcher) implements Benchmark {
  private static final String NAME = "jobs";
  private static final List<String> SDKS =
      List.of(" software.amazon.", " io.minio.", " com.google.cloud.", " com.azure.");

  @Override
  public Report run(RunSize scale) throws IOException, InterruptedException {
    try (ScratchDirectory scratch = ScratchDirectory.create();
        Okuri okuri = Okuri.open(scratch.store())) {
      okuri.openOrCreate(NAME);
      // This first send is not timed, since it may have to build the tool.
      Path log = scratch.path().resolve("classes.log");
      send(scratch, "-Xlog:class+load:file=" + log);
      double[] millis = new double[scale.count(11)];
      for (int i = 0; i < millis.length; i++) {
        long start = System.nanoTime();
        send(scratch, "");
        millis[i] = (System.nanoTime() - start) / 1e6;
      }
      if (okuri.queue(NAME).stats().ready() != millis.length + 1) {
        throw new IllegalStateException("a message that was sent is not in the queue");
      }
      return Report.of(
          Measurement.of("Whole process, median", Samples.median(millis), Unit.MILLIS).atMost(600),
          Measurement.of("Classes loaded from cloud SDKs", (double) sdkClasses(log), Unit.PLAIN)
              .atMost(0));
    }
  }

  private void send(ScratchDirectory scratch, String javaOptions)
      throws IOException, InterruptedException {
    ProcessBuilder command =
        new ProcessBuilder(
            launcher.toAbsolutePath().toString(),
            "--store",
            scratch.store(),
            "send",
            NAME,
            "hello");
    command.environment().put("JAVA_OPTS", javaOptions);
    ChildProcess.run(command);
  }

  private static long sdkClasses(Path log) throws IOException {
    try (Stream<String> lines = Files.lines(log)) {
      return lines.filter(line -> SDKS.stream().anyMatch(line::contains)).count();
    }
  }
}
