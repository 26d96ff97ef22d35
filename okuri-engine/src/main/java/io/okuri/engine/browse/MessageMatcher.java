package io.okuri.engine.browse;

import io.okuri.MessageFilter;
import io.okuri.engine.lane.DeliveryMetadata;
import io.okuri.engine.lane.ExtentSummary;
import io.okuri.engine.lane.IndexEntry;
import io.okuri.engine.lane.KeyDigest;
import io.okuri.engine.lane.LaneKey;
import io.okuri.engine.lane.MessageRecord;
import io.okuri.engine.lane.Ordering;
import io.okuri.engine.value.JobIds;
import java.util.NavigableSet;
import java.util.Optional;
import java.util.TreeSet;
import java.util.UUID;

/** A filter, as it is applied to a summary, then to an index, and only then to a message. */
final class MessageMatcher {
  private final MessageFilter filter;
  private final Optional<NavigableSet<Long>> idTimes;

  /** In a standard queue, what an index has for the tenant. */
  private final Optional<Long> tenant;

  MessageMatcher(MessageFilter filter, Ordering ordering) {
    this.filter = filter;
    this.idTimes =
        filter.ids().map(ids -> new TreeSet<>(ids.stream().map(JobIds::timeOf).toList()));
    this.tenant =
        filter
            .tenant()
            .filter(name -> ordering == Ordering.NONE)
            .map(name -> KeyDigest.ofTenant(name).asGroup());
  }

  boolean mayMatch(LaneKey lane) {
    return tenant.isEmpty() || !lane.isOfOneGroup() || lane.group() == tenant.get();
  }

  boolean mayMatch(ExtentSummary summary) {
    return idTimes.map(summary.ids()::containsAny).orElse(true);
  }

  /** A node of release 0.1 that moves a message leaves its tenant out of the index. */
  boolean mayMatch(IndexEntry entry) {
    long group = entry.metadata().group();
    return entry.metadata().job().key().map(key -> hasId(key.id())).orElse(true)
        && (tenant.isEmpty() || group == tenant.get() || group == DeliveryMetadata.NO_GROUP);
  }

  boolean matches(MessageRecord record) {
    return hasId(record.id())
        && (filter.tenant().isEmpty() || filter.tenant().equals(record.tenant()))
        && record.attributes().entrySet().containsAll(filter.attributes().entrySet());
  }

  private boolean hasId(UUID id) {
    return filter.ids().map(ids -> ids.contains(id)).orElse(true);
  }
}
