package io.okuri.cli;

import static java.nio.charset.StandardCharsets.UTF_8;

import java.io.ByteArrayInputStream;
import java.io.ByteArrayOutputStream;
import java.io.IOException;
import java.io.InputStream;
import java.io.OutputStream;
import java.io.SequenceInputStream;
import java.util.Arrays;

/** Standard input and output that behave badly. */
public final class FaultyStreams {
  private FaultyStreams() {}

  /** Some text, and then one character for ever. */
  public static InputStream endless(String start, char filler) {
    InputStream rest =
        new InputStream() {
          @Override
          public int read() {
            return filler;
          }

          @Override
          public int read(byte[] into, int offset, int length) {
            Arrays.fill(into, offset, offset + length, (byte) filler);
            return length;
          }
        };
    return new SequenceInputStream(new ByteArrayInputStream(start.getBytes(UTF_8)), rest);
  }

  /** Gives one byte to each read, as a slow pipe may. */
  public static InputStream trickling(byte[] bytes) {
    return new ByteArrayInputStream(bytes) {
      @Override
      public synchronized int read(byte[] into, int offset, int length) {
        return super.read(into, offset, Math.min(length, 1));
      }

      @Override
      public synchronized int available() {
        return 0;
      }
    };
  }

  /** Writes through to {@code disk} until that holds {@code capacity} bytes, and then fails. */
  static OutputStream filling(ByteArrayOutputStream disk, int capacity) {
    return new OutputStream() {
      @Override
      public void write(int b) throws IOException {
        write(new byte[] {(byte) b}, 0, 1);
      }

      @Override
      public void write(byte[] bytes, int offset, int length) throws IOException {
        int room = capacity - disk.size();
        disk.write(bytes, offset, Math.min(length, room));
        if (length > room) {
          throw new IOException("No space left on device");
        }
      }
    };
  }
}
