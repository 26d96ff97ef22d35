package io.okuri.engine.read;

import io.okuri.DamagedObjectException;
import io.okuri.engine.lane.ExtentSummary;
import io.okuri.engine.lane.IndexEntry;
import io.okuri.engine.lane.Lane;
import io.okuri.engine.value.Positions;
import java.util.ArrayList;
import java.util.List;
import java.util.function.Consumer;
import java.util.function.Predicate;
import java.util.stream.Stream;

/** Reads a lane's index at some positions. */
public final class IndexEntries {
  private IndexEntries() {}

  /** In order of position, from the extents whose summaries pass. Damage is passed over. */
  public static List<IndexEntry> at(
      Lane lane,
      Positions positions,
      Predicate<ExtentSummary> worthReading,
      LoadedObjectReader reader) {
    return scan(lane, positions, worthReading, reader, alreadyReported -> {});
  }

  public static List<IndexEntry> at(Lane lane, Positions positions, LoadedObjectReader reader) {
    return at(lane, positions, summary -> true, reader);
  }

  /**
   * As {@link #at}, for a caller that must not take an unreadable message for one that has gone.
   *
   * @throws DamagedObjectException if an entry cannot be read
   */
  public static List<IndexEntry> allAt(Lane lane, Positions positions, LoadedObjectReader reader) {
    return scan(
        lane,
        positions,
        summary -> true,
        reader,
        damage -> {
          throw damage;
        });
  }

  public static Positions positionsOf(Stream<IndexEntry> entries) {
    return Positions.of(entries.mapToLong(IndexEntry::position));
  }

  private static List<IndexEntry> scan(
      Lane lane,
      Positions positions,
      Predicate<ExtentSummary> worthReading,
      LoadedObjectReader reader,
      Consumer<DamagedObjectException> onDamage) {
    List<IndexEntry> entries = new ArrayList<>();
    new IndexScan(reader) {
      @Override
      protected Step approach(ExtentSummary summary, Positions share) {
        return worthReading.test(summary) ? Step.ENTER : Step.SKIP;
      }

      @Override
      protected boolean visitEntry(IndexEntry entry) {
        return entries.add(entry);
      }

      @Override
      protected boolean visitDamage(
          ExtentSummary summary, Positions share, DamagedObjectException cause) {
        onDamage.accept(cause);
        return true;
      }
    }.run(lane, positions);
    return entries;
  }
}
