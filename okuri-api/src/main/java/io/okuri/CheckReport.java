package io.okuri;

import java.util.List;

/**
 * What {@link QueueAdmin#check} found.
 *
 * @param objects how many objects were read, manifests included
 * @param messages how many unsettled messages are readable
 * @param damage what is not, and has not been set aside
 */
public record CheckReport(long objects, long messages, List<Damage> damage) {
  /** Copies the list. */
  public CheckReport {
    damage = List.copyOf(damage);
  }
}
