package io.okuri.cli.send;

import static java.nio.charset.StandardCharsets.UTF_16;
import static java.nio.charset.StandardCharsets.UTF_8;

import java.io.BufferedInputStream;
import java.io.IOException;
import java.io.InputStream;
import java.io.InputStreamReader;
import java.io.Reader;
import java.nio.charset.Charset;
import java.nio.charset.CharsetDecoder;
import java.nio.charset.CodingErrorAction;
import org.apache.commons.io.ByteOrderMark;
import org.apache.commons.io.input.BOMInputStream;

/**
 * Text as people save it, a line at a time. Reading ends at the end of the current line, and {@link
 * #nextLine} moves on, so a line of any length needs only a small buffer.
 *
 * <p>The text is UTF-8, or UTF-16 with a byte order mark. Lines end in LF, and the CR of a CRLF is
 * left for the caller. In text that starts out with no LF at all, they end in CR too.
 */
final class LineReader extends Reader {
  /**
   * Stands for bytes that do not decode. A decoder that threw would do so up to a buffer early, on
   * the wrong line. A real NUL is no text either: it means binary data, or UTF-16 with no mark.
   */
  private static final char NOT_TEXT = '\0';

  private final Reader text;
  private final Charset charset;
  private final char[] buffer = new char[64 << 10];
  private int next;
  private int end;
  private boolean started;
  private boolean inLine;
  private char otherEnding = '\n';
  private char lastEnding = '\n';

  private LineReader(InputStream in, Charset charset) {
    CharsetDecoder decoder =
        charset
            .newDecoder()
            .onMalformedInput(CodingErrorAction.REPLACE)
            .replaceWith(String.valueOf(NOT_TEXT));
    this.text = new InputStreamReader(in, decoder);
    this.charset = charset;
  }

  /** Finds the encoding, without waiting for more than the first line. */
  static LineReader open(InputStream in) throws IOException {
    InputStream buffered = new BufferedInputStream(in, 64 << 10);
    // Only for detection: reading through a BOMInputStream would hold back a short first line.
    buffered.mark(ByteOrderMark.UTF_16LE.length());
    boolean utf16 =
        BOMInputStream.builder()
            .setInputStream(buffered)
            .setByteOrderMarks(ByteOrderMark.UTF_16LE, ByteOrderMark.UTF_16BE)
            .get()
            .hasBOM();
    buffered.reset();
    return new LineReader(buffered, utf16 ? UTF_16 : UTF_8);
  }

  /** Moves to the start of the next line, if there is one. */
  boolean nextLine() throws IOException {
    while (inLine && fill()) {
      endsLine(buffer[next++]);
    }
    if (lastEnding == '\r') {
      skipOne('\n');
    }
    skipOne(ByteOrderMark.UTF_BOM); // On any line, since files get concatenated.
    inLine = fill();
    return inLine;
  }

  @Override
  public int read(char[] into, int offset, int length) throws IOException {
    if (!inLine || !fill()) {
      return -1;
    }
    int count = 0;
    while (count < length && next < end && !endsLine(buffer[next++])) {
      char c = buffer[next - 1];
      if (c == NOT_TEXT) {
        throw new IOException(
            "not "
                + charset
                + " text: it has a NUL or another encoding. Save the input as UTF-8, or send"
                + " bytes with --file");
      }
      into[offset + count++] = c;
    }
    return count == 0 && !inLine ? -1 : count;
  }

  /** Leaves the stream to its owner. */
  @Override
  public void close() {}

  private boolean endsLine(char c) {
    if (c == '\n' || c == otherEnding) {
      lastEnding = c;
      inLine = false;
    }
    return !inLine;
  }

  private void skipOne(char c) throws IOException {
    if (fill() && buffer[next] == c) {
      next++;
    }
  }

  /** Makes sure of a character to read, unless the text has ended. */
  private boolean fill() throws IOException {
    if (next == end) {
      next = 0;
      end = text.read(buffer); // -1 at the end, which then stays: a terminal would read on.
      if (!started && end > 0) {
        started = true;
        String start = new String(buffer, 0, end);
        otherEnding = start.contains("\r") && !start.contains("\n") ? '\r' : '\n';
      }
    }
    return next < end;
  }
}
