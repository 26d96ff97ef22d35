package io.okuri.console.page;

import io.okuri.JobChange;
import java.util.Locale;
import java.util.Optional;
import java.util.stream.Stream;

/**
 * What the page after a change says. Its address has only the name, so a link can forge no text.
 */
enum Notice {
  PAUSED("The queue is paused. Sends and acks go on."),
  RESUMED("The queue is resumed."),
  PURGED("The queue is purged."),
  SENT("The message is sent."),
  REDRIVEN("The message is back in its queue."),
  SAVED("The schedule is changed."),
  RUN("An extra run is sent."),
  CANCELLED("The message is cancelled, and will not be delivered."),
  SIGNALLED("Its worker is being told to stop. A handler that finishes first has still succeeded."),
  READY("The message is ready now."),
  UNCHANGED("Nothing was changed, since it had already moved on."),
  DELAYED("Nothing was changed: a FIFO queue's delay cannot be cut short.");

  private final String text;

  Notice(String text) {
    this.text = text;
  }

  static Optional<String> textOf(String name) {
    return Stream.of(values())
        .filter(one -> one.name().equalsIgnoreCase(name))
        .map(one -> one.text)
        .findAny();
  }

  static Notice of(JobChange change) {
    return switch (change.outcome()) {
      case CANCELLED -> CANCELLED;
      case SIGNALLED -> SIGNALLED;
      case READY -> READY;
      case DELAYED -> DELAYED;
      default -> UNCHANGED;
    };
  }

  String on(String path) {
    return path + "?done=" + name().toLowerCase(Locale.ROOT);
  }
}
