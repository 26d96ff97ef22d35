package io.okuri.cli;

import static java.nio.charset.StandardCharsets.UTF_8;

import java.io.BufferedOutputStream;
import java.io.IOException;
import java.io.OutputStream;

/** Standard output, buffered. A write that fails is a {@link Failure}. */
final class Output extends OutputStream {
  private final OutputStream buffered;

  Output(OutputStream out) {
    this.buffered = new BufferedOutputStream(out, 64 << 10);
  }

  /** Writes a line in one piece, so that the buffer never spills half of it. */
  void line(String text) {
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

  static Failure failure(IOException e) {
    return new Failure(ExitCode.FAILURE, "cannot write to standard output: " + e.getMessage(), e);
  }
}
