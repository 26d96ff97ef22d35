package io.okuri.engine.read;

import io.okuri.Damage;
import io.okuri.DamagedObjectException;
import io.okuri.StoreException;
import io.okuri.engine.lane.Extent;
import io.okuri.engine.value.Positions;

/** Positions that cannot be read, because the object of {@code extent} is damaged. */
public record UnreadableMessages(
    long lane, Extent extent, Positions positions, DamagedObjectException cause) {
  public UnreadableMessages of(Positions others) {
    return new UnreadableMessages(lane, extent, others, cause);
  }

  /** Whether the object may be sound, and the store only refuses to read it. */
  public boolean isRefusal() {
    return isRefusal(cause);
  }

  public static boolean isRefusal(DamagedObjectException cause) {
    return cause.getCause() instanceof StoreException;
  }

  public Damage damage() {
    return new Damage(cause.key(), cause.problem(), positions.size());
  }
}
