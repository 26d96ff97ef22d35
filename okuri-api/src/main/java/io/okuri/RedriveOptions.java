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
 * deadLetters.admin().redrive(RedriveOptions.toSource().withRate(100))
 * }</pre>
 */
public final class RedriveOptions {
  private final Optional<QueueName> target;
  private final Optional<Set<UUID>> ids;
  private final OptionalInt rate;
  private final Consumer<List<UUID>> progress;

  private RedriveOptions(
      Optional<QueueName> target,
      Optional<Set<UUID>> ids,
      OptionalInt rate,
      Consumer<List<UUID>> progress) {
    this.progress = progress;
    this.target = target;
    this.ids = ids;
    this.rate = rate;
  }

  /** Returns each dead letter to the queue in which it failed. */
  public static RedriveOptions toSource() {
    return new RedriveOptions(Optional.empty(), Optional.empty(), OptionalInt.empty(), moved -> {});
  }

  /** Moves every ready message, and every one whose move is stuck, to a queue that exists. */
  public static RedriveOptions to(String queue) {
    return new RedriveOptions(
        Optional.of(new QueueName(queue)), Optional.empty(), OptionalInt.empty(), moved -> {});
  }

  /** Moves only the messages with these ids. */
  public RedriveOptions withIds(Collection<UUID> ids) {
    return new RedriveOptions(target, Optional.of(Set.copyOf(ids)), rate, progress);
  }

  /** Moves no more than this many messages a second. By default there is no limit. */
  public RedriveOptions withRate(int perSecond) {
    Checks.within("the rate", perSecond, 1, 1_000_000);
    return new RedriveOptions(target, ids, OptionalInt.of(perSecond), progress);
  }

  /** Hears, on the thread that called the redrive, the ids of each stretch that it has moved. */
  public RedriveOptions withProgress(Consumer<List<UUID>> moved) {
    return new RedriveOptions(target, ids, rate, requireNonNull(moved));
  }

  /** Where messages go, unless each goes to its source. */
  public Optional<QueueName> target() {
    return target;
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
}
