package io.okuri.engine.hold;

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
 * expired, and keep refilling it. A clock that is behind them is moved up by a lag, so that one
 * stamp from the future does not stop the queue either.
 *
 * <p>Each writer has a lag of its own, since another's could move it past the stamps. A new writer
 * borrows the latest, or short-lived processes would each start by waiting a whole period.
 *
 * @param entries oldest first
 * @param lags oldest first
 */
public record RateWindow(List<Entry> entries, List<Lag> lags) {
  public static final RateWindow NONE = new RateWindow(List.of(), List.of());

  /** For a reader that is not about to commit. */
  public static final long ANY_WRITER = 0;

  /** Stamps are rounded up to this part of a period, which bounds the entries. */
  private static final int STEPS = 100;

  private static final int MAX_LAGS = 256;

  /** A clock that is no further behind than this just waits a little longer. */
  private static final long TOLERATED_MILLIS = 2000;

  /** After this long with no delivery, the stamps start again from the next claimer's clock. */
  private static final long RESTART_MILLIS = 60_000;

  /** So many were delivered at about this clock reading. */
  public record Entry(long stamp, long count) {}

  /** How far the stamps are ahead of one writer's clock. */
  public record Lag(long writer, long millis) {}

  public RateWindow {
    entries = List.copyOf(entries);
    lags = List.copyOf(lags);
  }

  /** This window by one writer's clock. */
  public View at(Rate rate, Instant now, long writer) {
    return new View(rate, now, writer);
  }

  /** See {@link #at}. */
  public final class View {
    private final Rate rate;
    private final Instant now;
    private final long writer;
    private final long clock;
    private final long reading;

    private View(Rate rate, Instant now, long writer) {
      this.rate = rate;
      this.now = now;
      this.writer = writer;
      this.clock = now.toEpochMilli();
      this.reading = isBehind(clock) ? clock + knownLag() : clock;
    }

    /** How many more may be delivered now. */
    public long room() {
      return Math.max(0, rate.count() - live().mapToLong(Entry::count).sum());
    }

    /** When there will be more room, if there is none now. */
    public Optional<Instant> nextRoom() {
      return live()
          .findFirst()
          .filter(oldest -> room() == 0)
          .map(oldest -> now.plus(rate.period()).plusMillis(oldest.stamp() - reading));
    }

    /**
     * With a lag that brings this clock up to the stamps, if it is behind them even with its old
     * one.
     */
    public RateWindow caughtUp() {
      return isBehind(reading)
          ? new RateWindow(entries, withLag(lastReading() - clock))
          : RateWindow.this;
    }

    public RateWindow plus(long count) {
      // Only this node's own clock or lag may restart the window. Another writer's lag could make
      // recent deliveries look old.
      boolean sure = reading == clock || lags.stream().anyMatch(lag -> lag.writer() == writer);
      if (entries.isEmpty()
          || (sure && reading - lastReading() > rate.period().toMillis() + RESTART_MILLIS)) {
        return new RateWindow(List.of(new Entry(roundedUp(clock), count)), List.of());
      }
      List<Entry> kept = new ArrayList<>(live().toList());
      int last = kept.size() - 1;
      if (last >= 0 && kept.get(last).stamp() >= roundedUp(reading)) {
        kept.set(last, new Entry(kept.get(last).stamp(), kept.get(last).count() + count));
      } else {
        kept.add(new Entry(roundedUp(reading), count));
      }
      return new RateWindow(kept, reading == clock ? lags : withLag(reading - clock));
    }

    private Stream<Entry> live() {
      return entries.stream().filter(entry -> entry.stamp() > reading - rate.period().toMillis());
    }

    private long knownLag() {
      long latest = lags.isEmpty() ? 0 : lags.get(lags.size() - 1).millis();
      return lags.stream()
          .filter(lag -> lag.writer() == writer)
          .mapToLong(Lag::millis)
          .findAny()
          .orElse(latest);
    }

    private List<Lag> withLag(long millis) {
      List<Lag> others = lags.stream().filter(lag -> lag.writer() != writer).toList();
      return Stream.concat(
              others.stream().skip(Math.max(0, others.size() + 1 - MAX_LAGS)),
              Stream.of(new Lag(writer, millis)))
          .toList();
    }

    private boolean isBehind(long some) {
      return !entries.isEmpty() && some < lastReading() - TOLERATED_MILLIS;
    }

    /** The least that the clock can have said at the last delivery. */
    private long lastReading() {
      return entries.get(entries.size() - 1).stamp() - step();
    }

    private long roundedUp(long some) {
      return -Math.floorDiv(-some, step()) * step();
    }

    private long step() {
      return rate.period().toMillis() / STEPS;
    }
  }
}
