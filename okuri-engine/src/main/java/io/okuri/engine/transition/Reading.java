package io.okuri.engine.transition;

import io.okuri.DamagedObjectException;
import io.okuri.engine.format.RecordCodec;
import io.okuri.engine.model.Extent;
import io.okuri.engine.model.Lane;
import io.okuri.engine.model.Letter;
import io.okuri.engine.model.Parcel;
import io.okuri.engine.model.Positions;
import io.okuri.engine.model.Slot;
import java.util.ArrayList;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.function.BiConsumer;
import java.util.function.Function;
import java.util.stream.Collectors;

/** The verified records at some positions of a lane, and the damage met on the way to them. */
public record Reading(List<Found> found, List<Loss> losses) {
  /** A message's record, with the key of the object that it came from. */
  public record Found(long position, Parcel parcel, String key) {
    public Letter letter() {
      return RecordCodec.decode(key, parcel.record());
    }
  }

  /** Reads in order of position. Positions that are no longer stored are passed over. */
  public static Reading of(Lane lane, Positions positions, Library library) {
    return of(Walk.over(lane, positions, Integer.MAX_VALUE, library), library);
  }

  public static Reading of(Walk walk, Library library) {
    long lane = walk.lane();
    List<Found> found = new ArrayList<>();
    List<Loss> losses = new ArrayList<>(walk.losses());
    Library.forEach(
        walk.pieces(),
        piece -> {
          Extent segment = piece.segment();
          try {
            read(segment, piece.positions(), library, found)
                .ifPresent(bad -> losses.add(new Loss(lane, segment, bad.positions, bad.cause)));
          } catch (DamagedObjectException damage) {
            losses.add(new Loss(lane, segment, segment.span(), damage));
          }
        });
    return new Reading(found, losses);
  }

  public Map<Long, Found> byPosition() {
    return found.stream().collect(Collectors.toMap(Found::position, Function.identity()));
  }

  private record Bad(Positions positions, DamagedObjectException cause) {}

  private static Optional<Bad> read(
      Extent segment, Positions positions, Library library, List<Found> found) {
    List<Slot> index = library.index(segment);
    List<Slot> wanted = index.stream().filter(slot -> positions.contains(slot.position())).toList();
    String key = library.keyOf(segment);
    Optional<Bad> bad =
        verify(
            segment,
            wanted,
            library,
            (slot, parcel) -> found.add(new Found(slot.position(), parcel, key)));
    // Damage seldom stops at one record. Finding it all now saves a claim for each of the others.
    return bad.isEmpty()
        ? bad
        : verify(segment, index, library, (slot, parcel) -> {}).or(() -> bad);
  }

  private static Optional<Bad> verify(
      Extent segment, List<Slot> slots, Library library, BiConsumer<Slot, Parcel> onIntact) {
    if (slots.isEmpty()) {
      return Optional.empty();
    }
    Library.Records records = library.records(segment, slots.get(0), slots.get(slots.size() - 1));
    Positions.Builder damaged = new Positions.Builder();
    DamagedObjectException cause = null;
    for (Slot slot : slots) {
      try {
        onIntact.accept(slot, records.parcel(slot));
      } catch (DamagedObjectException damage) {
        damaged.add(slot.position());
        cause = damage;
      }
    }
    return cause == null ? Optional.empty() : Optional.of(new Bad(damaged.build(), cause));
  }
}
