package io.okuri.spi;

import io.okuri.StoreException;

/** How a conditional write ended. */
public sealed interface WriteResult {
  /** The write landed, and the key now has {@code version}. */
  record Applied(Version version) implements WriteResult {}

  /**
   * The condition did not hold. That may be the doing of this same write, if something below the
   * adapter sent it twice.
   */
  record Refused() implements WriteResult {}

  /** There was no clear answer. The write may have landed, may land later, or may never. */
  record Unknown(StoreException cause) implements WriteResult {}
}
