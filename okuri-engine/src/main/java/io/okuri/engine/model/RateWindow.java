package io.okuri.engine.model;

import io.okuri.Rate;
import java.time.Instant;
import java.util.ArrayList;
import java.util.List;
import java.util.Optional;
import java.util.stream.Stream;

/**
 * The deliveries of the last period, by which a shard keeps to a rate.
 *
 * <p>Its stamps never go back, or two clocks that differ would each find the other's deliveries
 * expired, and keep refilling it. A clock that is behind them is moved up by the {@code lag}, so
 * that one stamp from the future does not stop the queue either.
 *
 * @param entries oldest first
 * @param lag in milliseconds, how far the stamps have been seen to be ahead of some clock
 */
public record RateWindow(List<Entry> entries, long lag) {
  public static final RateWindow NONE = new RateWindow(List.of(), 0);

  /** Stamps are rounded up to this part of a period, which bounds the entries. */
  private static final int STEPS = 100;

  /** A clock that is no further behind than this just waits a little longer. */
  private static final long TOLERATED_MILLIS = 2000;

  /** After this long with no delivery, the stamps start again from the next claimer's clock. */
  private static final long RESTART_MILLIS = 60_000;

  /** So many were delivered at about this clock reading. */
  public record Entry(long stamp, long count) {}

  public RateWindow {
    entries = List.copyOf(entries);
  }

  /** How many more may be delivered now. */
  public long room(Rate rate, Instant now) {
    return Math.max(0, rate.count() - live(rate, now).mapToLong(Entry::count).sum());
  }

  /** When there will be more room, if there is none now. */
  public Optional<Instant> nextRoom(Rate rate, Instant now) {
    return live(rate, now)
        .findFirst()
        .filter(oldest -> room(rate, now) == 0)
        .map(oldest -> now.plus(rate.period()).plusMillis(oldest.stamp() - reading(rate, now)));
  }

  /** With a lag that brings this clock up to the stamps, if it is behind them even with the old. */
  public RateWindow caughtUp(Rate rate, Instant now) {
    long clock = now.toEpochMilli();
    return isBehind(rate, clock + lag) ? new RateWindow(entries, lastReading(rate) - clock) : this;
  }

  public RateWindow plus(long count, Rate rate, Instant now) {
    boolean restart =
        entries.isEmpty()
            || reading(rate, now) - lastReading(rate) > rate.period().toMillis() + RESTART_MILLIS;
    long reading = restart ? now.toEpochMilli() : reading(rate, now);
    long stamp = -Math.floorDiv(-reading, step(rate)) * step(rate);
    List<Entry> kept = new ArrayList<>(live(rate, now).toList());
    int last = kept.size() - 1;
    if (last >= 0 && kept.get(last).stamp() >= stamp) {
      kept.set(last, new Entry(kept.get(last).stamp(), kept.get(last).count() + count));
    } else {
      kept.add(new Entry(stamp, count));
    }
    return new RateWindow(kept, restart ? 0 : lag);
  }

  private Stream<Entry> live(Rate rate, Instant now) {
    long expired = reading(rate, now) - rate.period().toMillis();
    return entries.stream().filter(entry -> entry.stamp() > expired);
  }

  private long reading(Rate rate, Instant now) {
    long clock = now.toEpochMilli();
    return isBehind(rate, clock) ? clock + lag : clock;
  }

  private boolean isBehind(Rate rate, long reading) {
    return !entries.isEmpty() && reading < lastReading(rate) - TOLERATED_MILLIS;
  }

  /** The least that the clock can have said at the last delivery. */
  private long lastReading(Rate rate) {
    return entries.get(entries.size() - 1).stamp() - step(rate);
  }

  private static long step(Rate rate) {
    return rate.period().toMillis() / STEPS;
  }
}
