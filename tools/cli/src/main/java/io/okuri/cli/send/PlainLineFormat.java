package io.okuri.cli.send;

import io.okuri.Message;
import java.io.IOException;
import java.io.Reader;
import java.util.Optional;

/** The lines of {@code --lines}: each is a body. */
final class PlainLineFormat implements LineSource.Format {
  /** A character is a byte at least, so a longer line is refused unread. Two more are for CRs. */
  private static final int MAX_CHARS = Message.MAX_BODY_BYTES + 2;

  private final MessageDefaults defaults;
  private final char[] chunk = new char[8192];

  PlainLineFormat(MessageDefaults defaults) {
    this.defaults = defaults;
  }

  @Override
  public Optional<Message> parse(Reader line) throws IOException {
    StringBuilder text = new StringBuilder();
    for (int count = line.read(chunk); count >= 0; count = line.read(chunk)) {
      if (text.length() + count > MAX_CHARS) {
        throw new IllegalArgumentException("the body is over the limit of 16 MiB");
      }
      text.append(String.valueOf(chunk, 0, count));
    }
    int end = text.length();
    while (end > 0 && text.charAt(end - 1) == '\r') {
      end--;
    }
    String body = text.substring(0, end);
    return body.isBlank() ? Optional.empty() : Optional.of(defaults.applyTo(Message.of(body)));
  }
}
