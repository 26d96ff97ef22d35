package io.okuri.engine.lane;

import java.util.OptionalLong;

/** Whether a queue delivers each group's messages in order. Having a group does not say so. */
public enum Ordering {
  NONE,
  BY_GROUP;

  /**
   * Messages that share this key keep their order, unless it is {@link DeliveryMetadata#NO_GROUP}.
   */
  public long keyOf(long group) {
    return this == BY_GROUP ? group : DeliveryMetadata.NO_GROUP;
  }

  /** The sequence number that a message at some position shows to applications. */
  public OptionalLong sequenceAt(long position) {
    return this == BY_GROUP ? OptionalLong.of(position) : OptionalLong.empty();
  }
}
