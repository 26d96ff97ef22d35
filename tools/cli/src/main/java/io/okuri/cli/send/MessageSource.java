package io.okuri.cli.send;

import io.okuri.Message;
import io.okuri.cli.console.CommandFailure;
import java.util.Optional;

/** The messages that {@code send} was given, read one at a time. */
interface MessageSource extends AutoCloseable {
  /**
   * Reads the next message, waiting for input if need be.
   *
   * @throws CommandFailure if the input is bad or unreadable at {@link #position}
   */
  Optional<Message> next();

  /** The number, from 1, of the line or argument that {@link #next} last read or failed on. */
  long position();

  /** Tells the user how to go on from a position, or nothing if that needs no telling. */
  Optional<String> howToResume(long position);

  @Override
  default void close() {}
}
