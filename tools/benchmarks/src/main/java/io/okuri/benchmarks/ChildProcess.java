package io.okuri.benchmarks;

import static java.nio.charset.StandardCharsets.UTF_8;

import java.io.IOException;

/** Runs another process to its end. */
final class ChildProcess {
  private ChildProcess() {}

  /** Gives its standard output, or throws if it failed. */
  static String run(ProcessBuilder command) throws IOException, InterruptedException {
    Process process = command.redirectError(ProcessBuilder.Redirect.INHERIT).start();
    try {
      process.getOutputStream().close();
      String output = new String(process.getInputStream().readAllBytes(), UTF_8);
      if (process.waitFor() != 0) {
        throw new IOException(command.command().get(0) + " exited with " + process.exitValue());
      }
      return output.strip();
    } finally {
      process.destroyForcibly();
    }
  }
}
