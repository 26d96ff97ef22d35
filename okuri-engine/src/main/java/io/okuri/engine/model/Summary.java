package io.okuri.engine.model;

import java.util.LinkedHashSet;
import java.util.List;
import java.util.Set;

/**
 * What can be told of an extent's messages without reading it.
 *
 * @param largest the length of the longest record
 * @param allHidden when none of them is due
 * @param anyHidden outside this, all of them are due
 * @param groups their FIFO groups, or none if there are too many to list
 */
public record Summary(int largest, Window allHidden, Window anyHidden, List<Long> groups) {
  public static final int MAX_GROUPS = 8;

  public static Summary ofParcels(List<Parcel> parcels) {
    return of(parcels.stream().map(Summary::ofParcel).toList());
  }

  public static Summary of(List<Summary> parts) {
    int largest = 0;
    Window all = Window.ALWAYS;
    Window any = Window.NEVER;
    Set<Long> groups = new LinkedHashSet<>();
    boolean listed = true;
    for (Summary part : parts) {
      largest = Math.max(largest, part.largest);
      all = all.intersect(part.allHidden);
      any = any.hull(part.anyHidden);
      if (listed) {
        groups.addAll(part.groups);
        listed = !part.groups.isEmpty() && groups.size() <= MAX_GROUPS;
      }
    }
    return new Summary(largest, all, any, listed ? List.copyOf(groups) : List.of());
  }

  /** The same messages under a queue's delay, which an index then need not repeat for each. */
  public Summary hiddenIn(Window window) {
    return new Summary(largest, window, window, groups);
  }

  private static Summary ofParcel(Parcel parcel) {
    Traits traits = parcel.traits();
    List<Long> groups = traits.group() == Traits.NO_GROUP ? List.of() : List.of(traits.group());
    return new Summary(parcel.record().length(), traits.hidden(), traits.hidden(), groups);
  }
}
