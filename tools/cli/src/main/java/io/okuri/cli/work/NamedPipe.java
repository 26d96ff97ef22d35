package io.okuri.cli.work;

import java.io.ByteArrayInputStream;
import java.io.Closeable;
import java.io.File;
import java.io.FileInputStream;
import java.io.IOException;
import java.io.InputStream;
import java.io.RandomAccessFile;
import java.lang.ProcessBuilder.Redirect;
import java.nio.ByteBuffer;
import java.nio.channels.ClosedChannelException;
import java.nio.channels.FileChannel;
import java.util.ArrayList;
import java.util.List;
import org.jspecify.annotations.Nullable;

/**
 * One output of a command, read through a FIFO. Java closes its own pipes when the command exits,
 * so that a process left in the background dies of SIGPIPE. A FIFO can be handed to another reader.
 */
final class NamedPipe extends InputStream {
  /** Outlives the worker and its signals, and reads for as long as anything has the pipe open. */
  private static final String HEIR = "trap '' HUP INT TERM; cat >&%d || exec cat >/dev/null";

  private final File file;
  private final int descriptor;

  /** Without a writer, opening a FIFO would block, and reading it would find its end. */
  private final RandomAccessFile placeholder;

  /** Closing this wakes the thread that waits in {@link #read}. */
  private final FileChannel channel;

  /** Keeps the pipe whole once the channel is closed. */
  private final FileInputStream spare;

  /** What was in the pipe when it was cut short. */
  private @Nullable InputStream rest;

  private volatile boolean cutShort;

  /** Opens a FIFO that stands for the worker's own {@code descriptor}. Closing deletes it. */
  NamedPipe(File file, int descriptor) throws IOException {
    this.file = file;
    this.descriptor = descriptor;
    List<Closeable> opened = new ArrayList<>();
    try {
      placeholder = new RandomAccessFile(file, "rw");
      opened.add(placeholder);
      channel = FileChannel.open(file.toPath());
      opened.add(channel);
      spare = new FileInputStream(file);
    } catch (IOException e) {
      opened.forEach(NamedPipe::discard);
      throw e;
    }
  }

  File file() {
    return file;
  }

  /** Hears that the command has the pipe open. */
  void connected() {
    discard(placeholder);
  }

  /** Has the stream end after what is in the pipe now, though something still has it open. */
  void cutShort() {
    cutShort = true;
    discard(channel);
  }

  @Override
  public int read(byte[] into, int offset, int length) throws IOException {
    if (rest == null) {
      try {
        return channel.read(ByteBuffer.wrap(into, offset, length));
      } catch (ClosedChannelException e) {
        if (!cutShort) {
          throw e;
        }
        byte[] unread = new byte[spare.available()];
        rest = new ByteArrayInputStream(unread, 0, spare.readNBytes(unread, 0, unread.length));
      }
    }
    return rest.read(into, offset, length);
  }

  @Override
  public int read() throws IOException {
    byte[] one = new byte[1];
    return read(one, 0, 1) < 0 ? -1 : Byte.toUnsignedInt(one[0]);
  }

  /** If it was cut short, leaves a process to pass on whatever is written later. */
  @Override
  public void close() throws IOException {
    try (placeholder;
        channel;
        spare) {
      if (rest != null) {
        handOver();
      }
    } finally {
      file.delete();
    }
  }

  @SuppressWarnings("try") // The last real writer may have gone, and then the open would block.
  private void handOver() throws IOException {
    try (RandomAccessFile writer = new RandomAccessFile(file, "rw")) {
      new ProcessBuilder("sh", "-c", HEIR.formatted(descriptor))
          .redirectInput(file)
          .redirectOutput(descriptor == 1 ? Redirect.INHERIT : Redirect.DISCARD)
          .redirectError(descriptor == 2 ? Redirect.INHERIT : Redirect.DISCARD)
          .start();
    } catch (OutOfMemoryError e) {
      throw new IOException("no thread is left to watch a process", e);
    }
  }

  private static void discard(Closeable handle) {
    try {
      handle.close();
    } catch (IOException e) {
      // Nothing was written through it, so nothing is lost.
    }
  }
}
