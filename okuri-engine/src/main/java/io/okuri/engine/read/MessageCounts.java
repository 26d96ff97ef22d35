package io.okuri.engine.read;

import io.okuri.DamagedObjectException;
import io.okuri.QueueStats;
import io.okuri.engine.hold.Hold;
import io.okuri.engine.lane.DeliveryMetadata;
import io.okuri.engine.lane.ExtentSummary;
import io.okuri.engine.lane.IndexEntry;
import io.okuri.engine.lane.Lane;
import io.okuri.engine.manifest.ManifestState;
import io.okuri.engine.value.Positions;
import io.okuri.engine.value.TimeWindow;
import java.time.Duration;
import java.time.Instant;
import java.util.ArrayList;
import java.util.Collections;
import java.util.Comparator;
import java.util.HashMap;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.Set;
import java.util.function.Predicate;

/** Which of a shard's messages are ready, in flight and delayed at one time. */
public final class MessageCounts {
  /** How many damaged objects the search for the oldest message looks past. */
  private static final int DAMAGE_PASSED = 16;

  /** How many delay lanes the search for a relocated retry looks at the front of. */
  private static final int LANES_SAMPLED = 2;

  /**
   * A message's own delay is stamped as it is sent. A wait that was stamped this much later is a
   * retry's.
   */
  private static final Duration RETRY_STAMP = Duration.ofMinutes(1);

  private final ManifestState state;
  private final Instant now;
  private final LoadedObjectReader reader;
  private final Set<Hold> kept;

  public MessageCounts(ManifestState state, Instant now, LoadedObjectReader reader) {
    this.state = state;
    this.now = now;
    this.reader = reader;
    this.kept = LiveHolds.among(state.holds().keySet(), state.settings().format(), now, reader);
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
    LoadedObjectReader.forEach(state.lanes(), lane -> ready.put(lane, ready(lane)));
    long readyCount = ready.values().stream().mapToLong(Positions::size).sum();
    long inFlight =
        state.holds().entrySet().stream()
            .filter(
                e ->
                    isKept(e.getKey())
                        && e.getKey()
                            .status()
                            .match(claimed -> true, waiting -> false, leaving -> true))
            .mapToLong(entry -> entry.getValue().size())
            .sum();
    List<Duration> ages = new ArrayList<>();
    LoadedObjectReader.forEach(
        ready.entrySet(),
        entry -> front(entry.getKey(), entry.getValue()).map(this::ageOf).ifPresent(ages::add));
    long delayed = state.size() - readyCount - inFlight;
    QueueStats stats =
        new QueueStats(readyCount, inFlight, delayed, 0, ages.stream().max(Duration::compareTo));
    oldestDelivered(hold -> true).map(this::unfinishedFor).ifPresent(ages::add);
    Map<Integer, Long> byPriority = new HashMap<>();
    ready.forEach((lane, some) -> byPriority.merge(lane.key().priority(), some.size(), Long::sum));
    byPriority.values().removeIf(count -> count == 0);
    stats = withTenants(stats.withReadyByPriority(byPriority), ready);
    TimeWindow heldBack = state.sections().heldBack();
    stats =
        heldBack.contains(now)
            ? stats.withHeldBackFor(Duration.between(now, heldBack.end()))
            : stats;
    return ages.isEmpty() ? stats : stats.withOldestUnfinishedAge(Collections.max(ages));
  }

  /** With every tenant that has a lane, once for each. A lane's front message tells the name. */
  private QueueStats withTenants(QueueStats stats, Map<Lane, Positions> ready) {
    QueueStats named = stats;
    for (Map.Entry<Lane, Positions> entry : ready.entrySet()) {
      Lane lane = entry.getKey();
      if (lane.key().isOfOneGroup() && !state.settings().fifo()) {
        Positions inFlight =
            state.held(lane.id(), hold -> isKept(hold) && hold.status() instanceof Hold.Claimed);
        Optional<String> name =
            front(lane, entry.getValue().isEmpty() ? inFlight : entry.getValue())
                .flatMap(found -> found.record().tenant());
        if (name.isPresent()) {
          named = named.withTenant(name.get(), entry.getValue().size(), inFlight.size());
        }
      }
    }
    return named;
  }

  /**
   * The oldest message that has been delivered and is not finished, of those under some kind of
   * hold and those that wait for a retry at the front of a delay lane.
   */
  public Optional<RecordReadResult.Found> oldestDelivered(Predicate<Hold> kind) {
    List<RecordReadResult.Found> fronts = new ArrayList<>();
    List<Lane> sampled =
        state.lanes().stream()
            .filter(lane -> lane.kind() == Lane.Kind.DELAY && !lane.fresh().isEmpty())
            .sorted(Comparator.comparingLong(run -> run.notDue().until()))
            .limit(LANES_SAMPLED)
            .toList();
    LoadedObjectReader.forEach(
        state.lanes(),
        lane -> {
          front(lane, state.held(lane.id(), kind)).ifPresent(fronts::add);
          if (sampled.contains(lane)) {
            front(lane, lane.fresh()).filter(MessageCounts::isRetry).ifPresent(fronts::add);
          }
        });
    return fronts.stream().max(Comparator.comparing(this::unfinishedFor));
  }

  /** The time since a message was sent or came due. Waits for a retry do not reset it. */
  public Duration unfinishedFor(RecordReadResult.Found found) {
    return isRetry(found) ? since(found.record().sentAt()) : ageOf(found);
  }

  private static boolean isRetry(RecordReadResult.Found found) {
    DeliveryMetadata metadata = found.encoded().metadata();
    return metadata.attempts() > 0
        || metadata
            .hidden()
            .madeAt()
            .filter(found.record().sentAt().plus(RETRY_STAMP)::isBefore)
            .isPresent();
  }

  /** Damage stays at the front, and must not hide how late the messages behind it are. */
  private Optional<RecordReadResult.Found> front(Lane lane, Positions ready) {
    Positions left = ready;
    for (int passed = 0; passed <= DAMAGE_PASSED && !left.isEmpty(); passed++) {
      RecordReadResult reading = RecordReadResult.of(lane, left.take(1), reader);
      if (!reading.found().isEmpty()) {
        return Optional.of(reading.found().get(0));
      }
      for (UnreadableMessages loss : reading.losses()) {
        left = left.minus(loss.extent().level() > 0 ? loss.extent().span() : loss.positions());
      }
    }
    return Optional.empty();
  }

  private Duration ageOf(RecordReadResult.Found found) {
    TimeWindow hidden = found.encoded().metadata().hidden();
    return since(hidden.isEmpty() ? found.record().sentAt() : hidden.end());
  }

  private Duration since(Instant time) {
    return time.isAfter(now) ? Duration.ZERO : Duration.between(time, now);
  }

  /** The fresh positions that are due. Those behind damage count, since they are not moving. */
  private Positions due(Lane lane) {
    Positions.Builder due = new Positions.Builder();
    new IndexScan(reader) {
      @Override
      protected Step approach(ExtentSummary summary, Positions share) {
        if (!summary.anyHidden().contains(now)) {
          due.add(share);
          return Step.SKIP;
        }
        return summary.allHidden().contains(now) ? Step.SKIP : Step.ENTER;
      }

      @Override
      protected boolean visitEntry(IndexEntry entry) {
        if (!entry.metadata().hidden().contains(now)) {
          due.add(entry.position());
        }
        return true;
      }

      @Override
      protected boolean visitDamage(
          ExtentSummary summary, Positions share, DamagedObjectException cause) {
        due.add(share);
        return true;
      }
    }.run(lane, lane.notDue().contains(now) ? Positions.NONE : lane.fresh());
    return due.build();
  }
}
