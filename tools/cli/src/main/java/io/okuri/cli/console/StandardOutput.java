package io.okuri.cli.console;

import static java.nio.charset.StandardCharsets.UTF_8;

import java.io.BufferedOutputStream;
import java.io.IOException;
import java.io.OutputStream;

/** Standard output, buffered. A write that fails is a {@link CommandFailure}. */
public final class StandardOutput extends OutputStream {
  private final OutputStream buffered;

  public StandardOutput(OutputStream out) {
    this.buffered = new BufferedOutputStream(out, 64 << 10);
  }

  /** Writes a line in one piece, so that the buffer never spills half of it. */
  public void line(String text) {
    byte[] bytes = (text + "\n").getBytes(UTF_8);
    write(bytes, 0, bytes.length);
  }

  @Override
  public void write(int b) {
    write(new byte[] {(byte) b}, 0, 1);
  }

  @Override
  public void write(byte[] bytes, int offset, int length) {
    try {
      buffered.write(bytes, offset, length);
    } catch (IOException e) {
      throw failure(e);
    }
  }

  @Override
  public void flush() {
    try {
      buffered.flush();
    } catch (IOException e) {
      throw failure(e);
    }
  }

  public static CommandFailure failure(IOException e) {
    return new CommandFailure(
        ExitCode.FAILURE, "cannot write to standard output: " + e.getMessage(), e);
  }
}
