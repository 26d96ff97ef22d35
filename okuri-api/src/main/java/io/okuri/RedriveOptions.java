package io.okuri;

import static java.util.Objects.requireNonNull;

import java.util.Collection;
import java.util.List;
import java.util.Optional;
import java.util.OptionalInt;
import java.util.Set;
import java.util.UUID;
import java.util.function.Consumer;

/**
 * Which messages {@link QueueAdmin#redrive} moves, where to and how fast. Immutable.
 *
 * <pre>{@code
 * invoices.admin().redrive(RedriveOptions.fromDeadLetterQueue().withRate(100))
 * }</pre>
 */
public final class RedriveOptions {
  private record Route(boolean fetches, Optional<QueueName> target) {}

  private final Route route;
  private final Optional<Set<UUID>> ids;
  private final OptionalInt rate;
  private final Consumer<List<UUID>> progress;

  private RedriveOptions(
      Route route, Optional<Set<UUID>> ids, OptionalInt rate, Consumer<List<UUID>> progress) {
    this.route = route;
    this.ids = ids;
    this.rate = rate;
    this.progress = progress;
  }

  /** Fetches this queue's own dead letters from its dead-letter queue, if that exists. */
  public static RedriveOptions fromDeadLetterQueue() {
    return along(new Route(true, Optional.empty()));
  }

  /** Returns each dead letter that is in this queue to the queue in which it failed. */
  public static RedriveOptions toSource() {
    return along(new Route(false, Optional.empty()));
  }

  /** Moves every ready message, and every one whose move is stuck, to a queue that exists. */
  public static RedriveOptions to(String queue) {
    return along(new Route(false, Optional.of(new QueueName(queue))));
  }

  /** Moves only the messages with these ids. */
  public RedriveOptions withIds(Collection<UUID> ids) {
    return new RedriveOptions(route, Optional.of(Set.copyOf(ids)), rate, progress);
  }

  /** Moves no more than this many messages a second. By default there is no limit. */
  public RedriveOptions withRate(int perSecond) {
    Checks.within("the rate", perSecond, 1, 1_000_000);
    return new RedriveOptions(route, ids, OptionalInt.of(perSecond), progress);
  }

  /** Hears, on the thread that called the redrive, the ids of each stretch that it has moved. */
  public RedriveOptions withProgress(Consumer<List<UUID>> moved) {
    return new RedriveOptions(route, ids, rate, requireNonNull(moved));
  }

  /** See {@link #fromDeadLetterQueue}. */
  public boolean isFromDeadLetterQueue() {
    return route.fetches();
  }

  /** Where messages go, unless each goes to its source. */
  public Optional<QueueName> target() {
    return route.target();
  }

  /** See {@link #withIds}. */
  public Optional<Set<UUID>> ids() {
    return ids;
  }

  /** See {@link #withRate}. */
  public OptionalInt rate() {
    return rate;
  }

  /** See {@link #withProgress}. */
  public Consumer<List<UUID>> progress() {
    return progress;
  }

  private static RedriveOptions along(Route route) {
    return new RedriveOptions(route, Optional.empty(), OptionalInt.empty(), moved -> {});
  }
}
