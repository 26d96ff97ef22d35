package io.okuri.sqs.protocol;

import java.io.ByteArrayOutputStream;
import java.io.OutputStream;
import java.nio.ByteBuffer;
import java.util.ArrayList;
import java.util.List;
import java.util.stream.Stream;
import org.eclipse.jetty.io.Content;

/**
 * A reply's body, in pieces. One array would be copied each time that it grew, and to write it the
 * JDK would take a native buffer as large, which each thread then keeps.
 */
public final class ChunkedBuffer extends OutputStream {
  private static final int CHUNK_BYTES = 32 << 10;

  private final List<ByteBuffer> full = new ArrayList<>();
  private final ByteArrayOutputStream last = new ByteArrayOutputStream();
  private long length;

  @Override
  public void write(int b) {
    write(new byte[] {(byte) b}, 0, 1);
  }

  @Override
  public void write(byte[] bytes, int offset, int count) {
    if (last.size() >= CHUNK_BYTES) {
      full.add(ByteBuffer.wrap(last.toByteArray()));
      last.reset();
    }
    last.write(bytes, offset, count);
    length += count;
  }

  public long length() {
    return length;
  }

  Content.Source toSource() {
    return Content.Source.from(
        Stream.concat(full.stream(), Stream.of(ByteBuffer.wrap(last.toByteArray())))
            .toArray(ByteBuffer[]::new));
  }
}
