package io.okuri.engine.lane;

import io.okuri.Message;
import java.util.Optional;

/**
 * Whose messages a lane has. Lanes with different keys take turns.
 *
 * @param group as in {@link DeliveryMetadata}, or {@link #MIXED}
 */
public record LaneKey(int priority, long group) {
  /** As a group: any tenants that have no lane of their own. */
  public static final long MIXED = 1;

  public static final LaneKey DEFAULT =
      new LaneKey(Message.DEFAULT_PRIORITY, DeliveryMetadata.NO_GROUP);

  /** A message's. A FIFO queue keeps its tenant and priority, and goes by its group alone. */
  public static LaneKey of(Optional<KeyDigest> group, Optional<String> tenant, int priority) {
    if (group.isPresent()) {
      return new LaneKey(Message.DEFAULT_PRIORITY, group.get().asGroup());
    }
    return new LaneKey(
        priority,
        tenant.isPresent()
            ? KeyDigest.ofTenant(tenant.get()).asGroup()
            : DeliveryMetadata.NO_GROUP);
  }

  public boolean isMixed() {
    return group == MIXED;
  }

  /** Whether all its messages are of one tenant or one FIFO group. */
  public boolean isOfOneGroup() {
    return group != DeliveryMetadata.NO_GROUP && !isMixed();
  }

  /** The key that a tenant shares with others of its priority, as in delay lanes. */
  public LaneKey mixed() {
    return isOfOneGroup() ? new LaneKey(priority, MIXED) : this;
  }
}
