package io.okuri.engine.transition;

import io.okuri.QueueStats;
import io.okuri.engine.model.Hold;
import io.okuri.engine.model.Lane;
import io.okuri.engine.model.Positions;
import io.okuri.engine.model.ShardState;
import io.okuri.engine.model.Slot;
import io.okuri.engine.model.Summary;
import io.okuri.engine.model.Traits;
import io.okuri.engine.model.Window;
import java.time.Duration;
import java.time.Instant;
import java.util.ArrayList;
import java.util.Collection;
import java.util.Collections;
import java.util.Comparator;
import java.util.HashSet;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.Set;
import java.util.function.Predicate;

/** Which of a shard's messages are ready, in flight and delayed at one time. */
public final class Census {
  /** How many damaged objects the search for the oldest message looks past. */
  private static final int DAMAGE_PASSED = 16;

  /** How many runs the search for a relocated retry looks at the front of. */
  private static final int RUNS_SAMPLED = 2;

  /**
   * A message's own delay is stamped as it is sent. A wait that was stamped this much later is a
   * retry's.
   */
  private static final Duration RETRY_STAMP = Duration.ofMinutes(1);

  private final ShardState state;
  private final Instant now;
  private final Library library;
  private final Set<Hold> kept;

  public Census(ShardState state, Instant now, Library library) {
    this.state = state;
    this.now = now;
    this.library = library;
    this.kept = keptAmong(state.holds().keySet(), now, library);
  }

  /**
   * The holds that no claim may take: hidden, renewed by a live lease that lists them, or leaving.
   */
  static Set<Hold> keptAmong(Collection<Hold> holds, Instant now, Library library) {
    Set<Hold> kept = new HashSet<>();
    Library.forEach(
        holds,
        hold -> {
          if (hold.isLeaving()
              || hold.hidden().contains(now)
              || hold.lease()
                  .filter(l -> library.renews(l, hold.status().token(), now))
                  .isPresent()) {
            kept.add(hold);
          }
        });
    return kept;
  }

  public boolean isKept(Hold hold) {
    return kept.contains(hold);
  }

  public Positions ready(Lane lane) {
    return due(lane).plus(state.held(lane.id(), hold -> !isKept(hold)));
  }

  /** The counts, with no dead letters, and with the age of the message at the front. */
  public QueueStats stats() {
    Map<Lane, Positions> ready = new LinkedHashMap<>();
    Library.forEach(state.lanes(), lane -> ready.put(lane, ready(lane)));
    long readyCount = ready.values().stream().mapToLong(Positions::size).sum();
    long inFlight =
        state.holds().entrySet().stream()
            .filter(e -> isKept(e.getKey()) && !(e.getKey().status() instanceof Hold.Waiting))
            .mapToLong(entry -> entry.getValue().size())
            .sum();
    List<Duration> ages = new ArrayList<>();
    Library.forEach(
        ready.entrySet(),
        entry -> front(entry.getKey(), entry.getValue()).map(this::ageOf).ifPresent(ages::add));
    long delayed = state.size() - readyCount - inFlight;
    QueueStats stats =
        new QueueStats(readyCount, inFlight, delayed, 0, ages.stream().max(Duration::compareTo));
    oldestDelivered(hold -> true).map(this::unfinishedFor).ifPresent(ages::add);
    return ages.isEmpty() ? stats : stats.withOldestUnfinishedAge(Collections.max(ages));
  }

  /**
   * The oldest message that has been delivered and is not finished, of those under some kind of
   * hold and those that wait for a retry at the front of a run.
   */
  public Optional<Reading.Found> oldestDelivered(Predicate<Hold> kind) {
    List<Reading.Found> fronts = new ArrayList<>();
    List<Lane> sampled =
        state.lanes().stream()
            .filter(lane -> lane.id() != Lane.LOG && !lane.fresh().isEmpty())
            .sorted(Comparator.comparingLong(run -> run.asleep().until()))
            .limit(RUNS_SAMPLED)
            .toList();
    Library.forEach(
        state.lanes(),
        lane -> {
          front(lane, state.held(lane.id(), kind)).ifPresent(fronts::add);
          if (sampled.contains(lane)) {
            front(lane, lane.fresh()).filter(Census::isRetry).ifPresent(fronts::add);
          }
        });
    return fronts.stream().max(Comparator.comparing(this::unfinishedFor));
  }

  /** The time since a message was sent or came due. Waits for a retry do not reset it. */
  public Duration unfinishedFor(Reading.Found found) {
    return isRetry(found) ? since(found.letter().sentAt()) : ageOf(found);
  }

  private static boolean isRetry(Reading.Found found) {
    Traits traits = found.parcel().traits();
    return traits.attempts() > 0
        || traits
            .hidden()
            .madeAt()
            .filter(found.letter().sentAt().plus(RETRY_STAMP)::isBefore)
            .isPresent();
  }

  /** Damage stays at the front, and must not hide how late the messages behind it are. */
  private Optional<Reading.Found> front(Lane lane, Positions ready) {
    Positions left = ready;
    for (int passed = 0; passed <= DAMAGE_PASSED && !left.isEmpty(); passed++) {
      Reading reading = Reading.of(lane, left.take(1), library);
      if (!reading.found().isEmpty()) {
        return Optional.of(reading.found().get(0));
      }
      for (Loss loss : reading.losses()) {
        left = left.minus(loss.extent().level() > 0 ? loss.extent().span() : loss.positions());
      }
    }
    return Optional.empty();
  }

  private Duration ageOf(Reading.Found found) {
    Window hidden = found.parcel().traits().hidden();
    return since(hidden.isEmpty() ? found.letter().sentAt() : hidden.end());
  }

  private Duration since(Instant time) {
    return time.isAfter(now) ? Duration.ZERO : Duration.between(time, now);
  }

  /** The fresh positions that are due. Those behind damage count, since they are not moving. */
  private Positions due(Lane lane) {
    Positions.Builder due = new Positions.Builder();
    new Scan(library) {
      @Override
      Step approach(Summary summary, Positions share) {
        if (!summary.anyHidden().contains(now)) {
          due.add(share);
          return Step.SKIP;
        }
        return summary.allHidden().contains(now) ? Step.SKIP : Step.ENTER;
      }

      @Override
      boolean meet(Slot slot) {
        if (!slot.traits().hidden().contains(now)) {
          due.add(slot.position());
        }
        return true;
      }

      @Override
      boolean meetDamage(Summary summary, Positions share) {
        due.add(share);
        return true;
      }
    }.run(lane, lane.asleep().contains(now) ? Positions.NONE : lane.fresh());
    return due.build();
  }
}
