package io.okuri.cli.work;

import java.io.File;
import java.io.FileOutputStream;
import java.io.IOException;
import java.io.OutputStream;
import java.lang.ProcessBuilder.Redirect;
import java.nio.file.Files;
import java.util.UUID;

/**
 * The temporary files that are a command's standard streams. The body is a file, so that it stays
 * whole, and holds none of the worker's memory or threads, whoever reads it and whenever.
 */
record JobFiles(File body, NamedPipe out, NamedPipe err) {
  /** Only their owner can open them. */
  static JobFiles create(byte[] input) throws IOException, InterruptedException {
    File body = Files.createTempFile("okuri-", ".in").toFile();
    String name = "okuri-" + UUID.randomUUID();
    File outFile = new File(body.getParent(), name + ".out");
    File errFile = new File(body.getParent(), name + ".err");
    NamedPipe out = null;
    try {
      write(input, body);
      makeFifos(outFile, errFile);
      out = new NamedPipe(outFile, 1);
      return new JobFiles(body, out, new NamedPipe(errFile, 2));
    } catch (Throwable e) {
      body.delete();
      outFile.delete();
      errFile.delete();
      if (out != null) {
        out.close();
      }
      throw e;
    }
  }

  /** Makes these the command's streams, apart from an output that it inherits. */
  void attachTo(ProcessBuilder command) {
    command.redirectInput(body).redirectError(err.file());
    if (command.redirectOutput().equals(Redirect.PIPE)) {
      command.redirectOutput(out.file());
    }
  }

  /** Hears that the command has them open. */
  void connected() {
    body.delete();
    out.connected();
    err.connected();
  }

  /** Clears away the files of a command that did not start. */
  void discard() throws IOException {
    try (out;
        err) {
      body.delete();
    }
  }

  /** See {@link NamedPipe#cutShort}. */
  void cutShort() {
    out.cutShort();
    err.cutShort();
  }

  private static void write(byte[] bytes, File file) throws IOException {
    try (OutputStream stream = new FileOutputStream(file)) {
      stream.write(bytes);
    }
  }

  private static void makeFifos(File first, File second) throws IOException, InterruptedException {
    Process mkfifo =
        new ProcessBuilder("mkfifo", "-m", "600", first.getPath(), second.getPath())
            .redirectOutput(Redirect.DISCARD)
            .start();
    // No interrupt ends this read, so the FIFOs are never made after they have been cleared away.
    mkfifo.getErrorStream().readAllBytes();
    if (mkfifo.waitFor() != 0) {
      throw new IOException("mkfifo failed in " + first.getParent());
    }
  }
}
