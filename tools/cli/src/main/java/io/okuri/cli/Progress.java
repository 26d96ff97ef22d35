package io.okuri.cli;

import java.time.Duration;
import java.util.function.LongSupplier;

/** A running count on the terminal. A quick command shows none, and nor does a redirected one. */
final class Progress implements AutoCloseable {
  static final String ERASE = "\r\033[K";

  private static final Duration QUIET_START = Duration.ofMillis(500);
  private static final Duration BETWEEN_DRAWS = Duration.ofMillis(100);

  private final Shell shell;
  private final String verb;
  private final LongSupplier nanoTime;
  private final long startNanos;
  private Duration nextDraw = QUIET_START;
  private long messages;
  private boolean drawn;

  Progress(Shell shell, String verb, LongSupplier nanoTime) {
    this.shell = shell;
    this.verb = verb;
    this.nanoTime = nanoTime;
    this.startNanos = nanoTime.getAsLong();
  }

  /** Notes some more. */
  void add(long count) {
    reached(messages + count);
  }

  /** Notes the total so far. */
  void reached(long total) {
    messages = total;
    Duration elapsed = elapsed();
    if (!shell.terminal() || total == 0 || elapsed.compareTo(nextDraw) < 0) {
      return;
    }
    String rate = Words.number(total * 1000 / elapsed.toMillis());
    // The cursor goes back to the margin, and this is shorter than any result. So a result that is
    // printed on the same terminal covers it.
    shell.err().print(ERASE + verb + " " + Words.number(total) + " (" + rate + "/s)\r");
    nextDraw = elapsed.plus(BETWEEN_DRAWS);
    drawn = true;
  }

  @Override
  public void close() {
    if (drawn) {
      shell.tell(verb + " " + Words.count(messages, "message") + " in " + Words.age(elapsed()));
    }
  }

  private Duration elapsed() {
    return Duration.ofNanos(nanoTime.getAsLong() - startNanos);
  }
}
