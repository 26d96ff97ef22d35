package io.okuri.cli.work;

import static java.nio.charset.StandardCharsets.UTF_8;

import java.io.IOException;
import java.io.InputStream;
import java.time.Duration;
import java.util.Arrays;

/**
 * Copies one output of a command to the worker's own. It reads on after a write has failed, so that
 * the command never meets the worker's broken pipe or full disk.
 */
final class OutputCopier {
  /** One of the worker's outputs. */
  interface Sink {
    /** Writes the first {@code count} bytes in one piece, and says whether it could. */
    boolean write(byte[] bytes, int count);
  }

  /** As much as a pipe holds, so that no read ends in the middle of a command's short write. */
  private static final int CHUNK_BYTES = 64 << 10;

  /** With the exit code, this fits the 500 characters of a dead letter's error. */
  private static final int TAIL_BYTES = 450;

  /**
   * A write that takes longer has stalled. If every write's time were excused, a command that
   * prints without end would hardly ever time out.
   */
  private static final Duration PROMPT = Duration.ofMillis(100);

  private final Sink sink;

  /** Replaced, never changed. */
  private volatile byte[] tail = {};

  private volatile boolean lostOutput;

  // Guarded by this.
  private boolean writing;
  private long writeBegan;
  private long stalledNanos;

  OutputCopier(Sink sink) {
    this.sink = sink;
  }

  /** Copies a stream to its end, and closes it. */
  void copy(InputStream in) {
    try (in) {
      byte[] chunk = new byte[CHUNK_BYTES];
      for (int count = in.read(chunk); count >= 0; count = in.read(chunk)) {
        keepTail(chunk, count);
        setWriting(true);
        if (!sink.write(chunk, count)) {
          lostOutput = true;
        }
        setWriting(false);
      }
    } catch (IOException closed) {
      // There is no more to pass on.
    }
  }

  /** Whether something that the command wrote could not be passed on. */
  boolean lostOutput() {
    return lostOutput;
  }

  synchronized boolean isWriting() {
    return writing;
  }

  /** How long the reader of the worker's output has held this up so far. */
  synchronized long stalledNanos() {
    long current = writing ? System.nanoTime() - writeBegan - PROMPT.toNanos() : 0;
    return stalledNanos + Math.max(0, current);
  }

  /** The end of what the command wrote. */
  String lastWords() {
    byte[] bytes = tail;
    String text = new String(bytes, UTF_8).strip();
    // The cut may have fallen inside a character.
    return bytes.length < TAIL_BYTES ? text : "..." + text.replaceFirst("^\uFFFD+", "");
  }

  private synchronized void setWriting(boolean now) {
    stalledNanos = stalledNanos();
    writing = now;
    writeBegan = System.nanoTime();
  }

  private void keepTail(byte[] chunk, int count) {
    int fresh = Math.min(count, TAIL_BYTES);
    byte[] before = tail;
    int kept = Math.min(before.length, TAIL_BYTES - fresh);
    byte[] after = Arrays.copyOfRange(before, before.length - kept, before.length + fresh);
    System.arraycopy(chunk, count - fresh, after, kept, fresh);
    tail = after;
  }
}
