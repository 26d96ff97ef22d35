package io.okuri.engine.lane;

import io.okuri.engine.value.IdRange;
import io.okuri.engine.value.TimeWindow;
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
 * @param ids which format 1 does not store
 */
public record ExtentSummary(
    int largest,
    TimeWindow allHidden,
    TimeWindow anyHidden,
    List<Long> groups,
    IdRange ids,
    ExtentExpiry expiry) {
  public static final int MAX_GROUPS = 8;

  /** As format 1 has it. */
  public ExtentSummary(int largest, TimeWindow allHidden, TimeWindow anyHidden, List<Long> groups) {
    this(largest, allHidden, anyHidden, groups, IdRange.ANY, ExtentExpiry.NONE);
  }

  public static ExtentSummary ofRecords(List<EncodedRecord> encodedRecords) {
    return of(encodedRecords.stream().map(ExtentSummary::ofRecord).toList());
  }

  public static ExtentSummary of(List<ExtentSummary> parts) {
    int largest = 0;
    TimeWindow all = TimeWindow.ALWAYS;
    TimeWindow any = TimeWindow.NEVER;
    Set<Long> groups = new LinkedHashSet<>();
    boolean listed = true;
    IdRange ids = parts.isEmpty() ? IdRange.ANY : parts.get(0).ids;
    long firstExpiry = ExtentExpiry.NEVER;
    for (ExtentSummary part : parts) {
      largest = Math.max(largest, part.largest);
      all = all.intersect(part.allHidden);
      any = any.hull(part.anyHidden);
      ids = ids.hull(part.ids);
      firstExpiry = Math.min(firstExpiry, part.expiry.first());
      if (listed) {
        groups.addAll(part.groups);
        listed = !part.groups.isEmpty() && groups.size() <= MAX_GROUPS;
      }
    }
    return new ExtentSummary(
        largest,
        all,
        any,
        listed ? List.copyOf(groups) : List.of(),
        ids,
        ExtentExpiry.from(firstExpiry));
  }

  /** The same messages under a queue's delay, which an index then need not repeat for each. */
  public ExtentSummary hiddenIn(TimeWindow window) {
    return new ExtentSummary(largest, window, window, groups, ids, expiry);
  }

  /** The same messages under a queue's default expiry. See {@link ExtentExpiry}. */
  public ExtentSummary expiringByDefault(TimeWindow byDefault) {
    long first = new ExtentExpiry(expiry.first(), byDefault).ofMessageHiddenIn(allHidden);
    return new ExtentSummary(
        largest,
        allHidden,
        anyHidden,
        groups,
        ids,
        new ExtentExpiry(Math.min(first, expiry.first()), byDefault));
  }

  /** For some of its messages, which are of these groups. */
  public ExtentSummary withGroups(List<Long> some) {
    return new ExtentSummary(
        largest, allHidden, anyHidden, some.size() > MAX_GROUPS ? List.of() : some, ids, expiry);
  }

  public ExtentSummary withIds(IdRange range) {
    return new ExtentSummary(largest, allHidden, anyHidden, groups, range, expiry);
  }

  private static ExtentSummary ofRecord(EncodedRecord encoded) {
    DeliveryMetadata metadata = encoded.metadata();
    long time = encoded.idTime();
    return new ExtentSummary(
        encoded.record().length(),
        metadata.hidden(),
        metadata.hidden(),
        metadata.group() == DeliveryMetadata.NO_GROUP ? List.of() : List.of(metadata.group()),
        new IdRange(time, time),
        ExtentExpiry.from(metadata.job().expiresAt()));
  }
}
