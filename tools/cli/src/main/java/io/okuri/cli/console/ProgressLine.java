package io.okuri.cli.console;

import java.time.Duration;
import java.util.function.LongSupplier;

/** A running count on the terminal. A quick command shows none, and nor does a redirected one. */
public final class ProgressLine implements AutoCloseable {
  static final String ERASE = "\r\033[K";

  private static final Duration QUIET_START = Duration.ofMillis(500);
  private static final Duration BETWEEN_DRAWS = Duration.ofMillis(100);

  private final CallerEnvironment caller;
  private final String verb;
  private final LongSupplier nanoTime;
  private final long startNanos;
  private Duration nextDraw = QUIET_START;
  private long messages;
  private boolean drawn;

  public ProgressLine(CallerEnvironment caller, String verb, LongSupplier nanoTime) {
    this.caller = caller;
    this.verb = verb;
    this.nanoTime = nanoTime;
    this.startNanos = nanoTime.getAsLong();
  }

  /** Notes some more. */
  public void add(long count) {
    reached(messages + count);
  }

  /** Notes the total so far. */
  public void reached(long total) {
    messages = total;
    Duration elapsed = elapsed();
    if (!caller.terminal() || total == 0 || elapsed.compareTo(nextDraw) < 0) {
      return;
    }
    String rate = HumanText.number(total * 1000 / elapsed.toMillis());
    // The cursor goes back to the margin, and this is shorter than any result. So a result that is
    // printed on the same terminal covers it.
    caller.err().print(ERASE + verb + " " + HumanText.number(total) + " (" + rate + "/s)\r");
    nextDraw = elapsed.plus(BETWEEN_DRAWS);
    drawn = true;
  }

  @Override
  public void close() {
    if (drawn) {
      caller.tell(
          verb + " " + HumanText.count(messages, "message") + " in " + HumanText.age(elapsed()));
    }
  }

  private Duration elapsed() {
    return Duration.ofNanos(nanoTime.getAsLong() - startNanos);
  }
}
