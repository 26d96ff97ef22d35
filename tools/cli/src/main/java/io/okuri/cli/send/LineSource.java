package io.okuri.cli.send;

import io.okuri.Message;
import io.okuri.cli.console.CommandFailure;
import io.okuri.cli.console.ExitCode;
import java.io.IOException;
import java.io.InputStream;
import java.io.Reader;
import java.io.UncheckedIOException;
import java.util.Optional;
import org.jspecify.annotations.Nullable;

/** One message for each line of text that is not blank. */
final class LineSource implements MessageSource {
  /** What a line means. */
  interface Format {
    /**
     * Reads one line to its end, and gives nothing if it is blank.
     *
     * @throws IllegalArgumentException if the line is bad. The message repeats no body
     */
    Optional<Message> parse(Reader line) throws IOException;
  }

  private final InputStream in;
  private final long firstLine;
  private final Format format;
  private @Nullable LineReader lines;
  private long position = 1;

  LineSource(InputStream in, long firstLine, Format format) {
    this.in = in;
    this.firstLine = firstLine;
    this.format = format;
  }

  @Override
  public Optional<Message> next() {
    try {
      if (lines == null) {
        lines = LineReader.open(in); // Not sooner, since it waits for the first byte.
      } else {
        position++;
      }
      for (; lines.nextLine(); position++) {
        Optional<Message> message = position < firstLine ? Optional.empty() : format.parse(lines);
        if (message.isPresent()) {
          return message;
        }
      }
      return Optional.empty();
    } catch (IllegalArgumentException | IOException e) {
      throw new CommandFailure(ExitCode.FAILURE, "line " + position + ": " + e.getMessage(), e);
    }
  }

  @Override
  public long position() {
    return position;
  }

  @Override
  public Optional<String> howToResume(long position) {
    return Optional.of("resume from line %d with --from-line %d".formatted(position, position));
  }

  @Override
  public void close() {
    try {
      in.close();
    } catch (IOException e) {
      throw new UncheckedIOException(e);
    }
  }
}
