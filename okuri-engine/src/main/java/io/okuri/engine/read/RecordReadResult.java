package io.okuri.engine.read;

import io.okuri.DamagedObjectException;
import io.okuri.engine.format.MessageCodec;
import io.okuri.engine.lane.EncodedRecord;
import io.okuri.engine.lane.Extent;
import io.okuri.engine.lane.IndexEntry;
import io.okuri.engine.lane.Lane;
import io.okuri.engine.lane.MessageRecord;
import io.okuri.engine.value.Positions;
import java.util.ArrayList;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.function.BiConsumer;
import java.util.function.Function;
import java.util.stream.Collectors;

/** The verified records at some positions of a lane, and the damage met on the way to them. */
public record RecordReadResult(List<Found> found, List<UnreadableMessages> losses) {
  /** A message's record, with the key of the object that it came from. */
  public record Found(long position, EncodedRecord encoded, String key) {
    public MessageRecord record() {
      return MessageCodec.decode(key, encoded.record());
    }
  }

  /** Reads in order of position. Positions that are no longer stored are passed over. */
  public static RecordReadResult of(Lane lane, Positions positions, LoadedObjectReader reader) {
    return of(ExtentWalk.over(lane, positions, Integer.MAX_VALUE, reader), reader);
  }

  public static RecordReadResult of(ExtentWalk walk, LoadedObjectReader reader) {
    long lane = walk.lane();
    List<Found> found = new ArrayList<>();
    List<UnreadableMessages> losses = new ArrayList<>(walk.losses());
    LoadedObjectReader.forEach(
        walk.pieces(),
        piece -> {
          Extent segment = piece.segment();
          try {
            read(segment, piece.positions(), reader, found)
                .ifPresent(
                    bad ->
                        losses.add(
                            new UnreadableMessages(lane, segment, bad.positions, bad.cause)));
          } catch (DamagedObjectException damage) {
            losses.add(new UnreadableMessages(lane, segment, segment.span(), damage));
          }
        });
    return new RecordReadResult(found, losses);
  }

  public Map<Long, Found> byPosition() {
    return found.stream().collect(Collectors.toMap(Found::position, Function.identity()));
  }

  private record Bad(Positions positions, DamagedObjectException cause) {}

  private static Optional<Bad> read(
      Extent segment, Positions positions, LoadedObjectReader reader, List<Found> found) {
    List<IndexEntry> index = reader.index(segment);
    List<IndexEntry> wanted =
        index.stream().filter(entry -> positions.contains(entry.position())).toList();
    String key = reader.keyOf(segment);
    Optional<Bad> bad =
        verify(
            segment,
            wanted,
            reader,
            (entry, encoded) -> found.add(new Found(entry.position(), encoded, key)));
    // Damage seldom stops at one record. Finding it all now saves a claim for each of the others.
    return bad.isEmpty()
        ? bad
        : verify(segment, index, reader, (entry, encoded) -> {}).or(() -> bad);
  }

  private static Optional<Bad> verify(
      Extent segment,
      List<IndexEntry> entries,
      LoadedObjectReader reader,
      BiConsumer<IndexEntry, EncodedRecord> onIntact) {
    if (entries.isEmpty()) {
      return Optional.empty();
    }
    LoadedObjectReader.Records records =
        reader.records(segment, entries.get(0), entries.get(entries.size() - 1));
    Positions.Builder damaged = new Positions.Builder();
    DamagedObjectException cause = null;
    for (IndexEntry entry : entries) {
      try {
        onIntact.accept(entry, records.encoded(entry));
      } catch (DamagedObjectException damage) {
        damaged.add(entry.position());
        cause = damage;
      }
    }
    return cause == null ? Optional.empty() : Optional.of(new Bad(damaged.build(), cause));
  }
}
