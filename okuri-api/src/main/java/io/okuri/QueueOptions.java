package io.okuri;

import java.time.Duration;
import java.util.Optional;
import org.jspecify.annotations.Nullable;

/**
 * Settings to ask of a queue. Only those that were set count: the others take their defaults in a
 * new queue, and are left alone in an existing one. Immutable.
 *
 * <pre>{@code
 * okuri.openOrCreate("invoices", QueueOptions.none().withVisibility(Duration.ofMinutes(5)))
 * }</pre>
 */
public final class QueueOptions {
  private final @Nullable Duration visibility;

  private QueueOptions(@Nullable Duration visibility) {
    this.visibility = visibility;
  }

  /** Asks for nothing. */
  public static QueueOptions none() {
    return new QueueOptions(null);
  }

  /** How long a received message stays hidden from other receivers. The default is 30 seconds. */
  public QueueOptions withVisibility(Duration visibility) {
    return new QueueOptions(Checks.visibility(visibility));
  }

  /** The visibility timeout, if it was set. */
  public Optional<Duration> visibility() {
    return Optional.ofNullable(visibility);
  }
}
