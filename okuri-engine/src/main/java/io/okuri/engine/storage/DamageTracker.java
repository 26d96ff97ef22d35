package io.okuri.engine.storage;

import static io.okuri.engine.value.Comparables.min;

import io.okuri.DamagedObjectException;
import io.okuri.engine.port.CoalescingTimer;
import io.okuri.engine.port.EventLoop;
import io.okuri.engine.read.UnreadableMessages;
import io.okuri.engine.value.Positions;
import java.time.Duration;
import java.util.HashMap;
import java.util.LinkedHashMap;
import java.util.Map;
import java.util.Optional;
import java.util.function.Consumer;
import java.util.function.Predicate;
import org.jspecify.annotations.Nullable;

/**
 * The damage that this node has met in one shard, so that it reports each case once and steps
 * around it. It forgets now and then, in case an operator has restored the objects.
 */
final class DamageTracker {
  private static final Duration MEMORY = Duration.ofMinutes(5);

  /** A refusal may be a moment's, so it is soon tried again. The wait doubles while it lasts. */
  private static final Duration FIRST_RETRY = Duration.ofSeconds(2);

  /** What is known of one object. */
  private static final class Entry {
    /** By lane, the positions that it holds up. */
    final Map<Long, Positions> positions = new HashMap<>();

    final boolean refused;

    /** Why nothing of it can be read, unless only some of its records are damaged. */
    @Nullable DamagedObjectException whole;

    Entry(boolean refused) {
      this.refused = refused;
    }
  }

  private final EventLoop loop;
  private final Consumer<DamagedObjectException> report;
  private final CoalescingTimer forgetting;
  private final CoalescingTimer retrying;

  /** By key, oldest first. */
  private final Map<String, Entry> entries = new LinkedHashMap<>();

  private Map<Long, Positions> positions = Map.of();
  private Duration retryAfter = FIRST_RETRY;
  private boolean refusedSinceRetry;

  DamageTracker(EventLoop loop, Consumer<DamagedObjectException> report) {
    this.loop = loop;
    this.report = report;
    this.forgetting = new CoalescingTimer(loop, () -> forget(entry -> !entry.refused));
    this.retrying = new CoalescingTimer(loop, this::retryRefusals);
  }

  /** Notes that nothing of an object can be read. */
  void add(DamagedObjectException damage) {
    entryFor(damage).whole = damage;
  }

  void add(UnreadableMessages loss) {
    entryFor(loss.cause()).positions.merge(loss.lane(), loss.positions(), Positions::plus);
    Map<Long, Positions> more = new HashMap<>(positions);
    more.merge(loss.lane(), loss.positions(), Positions::plus);
    positions = Map.copyOf(more);
  }

  void requireSound(String key) {
    Entry entry = entries.get(key);
    if (entry != null && entry.whole != null) {
      throw entry.whole;
    }
  }

  boolean isEmpty() {
    return entries.isEmpty();
  }

  Map<Long, Positions> positions() {
    return positions;
  }

  void forgetAll() {
    forgetting.cancel();
    retrying.cancel();
    forget(entry -> true);
  }

  private Entry entryFor(DamagedObjectException damage) {
    Entry entry = entries.get(damage.key());
    if (entry == null) {
      entry = new Entry(UnreadableMessages.isRefusal(damage));
      entries.put(damage.key(), entry);
      report.accept(damage);
      refusedSinceRetry |= entry.refused;
      (entry.refused ? retrying : forgetting)
          .runBy(loop.now().plus(entry.refused ? retryAfter : MEMORY));
    }
    return entry;
  }

  /**
   * Trying a segment again costs a claim and its release, and a whole backlog may be archived. So
   * one is tried at a time, and the rest once that has not been refused again.
   */
  private void retryRefusals() {
    Optional<Entry> oldest = entries.values().stream().filter(entry -> entry.refused).findFirst();
    if (refusedSinceRetry && oldest.isPresent()) {
      forget(oldest.get()::equals);
      retryAfter = min(retryAfter.multipliedBy(2), MEMORY);
      retrying.runBy(loop.now().plus(retryAfter));
    } else {
      forget(entry -> entry.refused);
      retryAfter = FIRST_RETRY;
    }
    refusedSinceRetry = false;
  }

  private void forget(Predicate<Entry> which) {
    entries.values().removeIf(which);
    Map<Long, Positions> left = new HashMap<>();
    entries
        .values()
        .forEach(
            entry ->
                entry.positions.forEach((lane, some) -> left.merge(lane, some, Positions::plus)));
    positions = Map.copyOf(left);
  }
}
