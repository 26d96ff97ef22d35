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
public record ExtentSummary(
    int largest, TimeWindow allHidden, TimeWindow anyHidden, List<Long> groups) {
  public static final int MAX_GROUPS = 8;

  public static ExtentSummary ofRecords(List<EncodedRecord> encodedRecords) {
    return of(encodedRecords.stream().map(ExtentSummary::ofRecord).toList());
  }

  public static ExtentSummary of(List<ExtentSummary> parts) {
    int largest = 0;
    TimeWindow all = TimeWindow.ALWAYS;
    TimeWindow any = TimeWindow.NEVER;
    Set<Long> groups = new LinkedHashSet<>();
    boolean listed = true;
    for (ExtentSummary part : parts) {
      largest = Math.max(largest, part.largest);
      all = all.intersect(part.allHidden);
      any = any.hull(part.anyHidden);
      if (listed) {
        groups.addAll(part.groups);
        listed = !part.groups.isEmpty() && groups.size() <= MAX_GROUPS;
      }
    }
    return new ExtentSummary(largest, all, any, listed ? List.copyOf(groups) : List.of());
  }

  /** The same messages under a queue's delay, which an index then need not repeat for each. */
  public ExtentSummary hiddenIn(TimeWindow window) {
    return new ExtentSummary(largest, window, window, groups);
  }

  /** For some of its messages, which are of these groups. */
  public ExtentSummary withGroups(List<Long> some) {
    return new ExtentSummary(
        largest, allHidden, anyHidden, some.size() > MAX_GROUPS ? List.of() : some);
  }

  private static ExtentSummary ofRecord(EncodedRecord encoded) {
    DeliveryMetadata metadata = encoded.metadata();
    List<Long> groups =
        metadata.group() == DeliveryMetadata.NO_GROUP ? List.of() : List.of(metadata.group());
    return new ExtentSummary(
        encoded.record().length(), metadata.hidden(), metadata.hidden(), groups);
  }
}
