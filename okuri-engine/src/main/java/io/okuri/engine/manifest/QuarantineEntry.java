package io.okuri.engine.manifest;

import io.okuri.engine.value.ObjectId;
import java.util.UUID;

/** A damaged object that an operator set aside, with the number of messages that it cost. */
public record QuarantineEntry(ObjectId object, long messages) {
  private static final UUID NO_OBJECT = new UUID(0, 0);

  /**
   * Stands for a lost manifest until its segments have been salvaged. It is listed as a page, since
   * a sweep keeps every object up to the epoch of a page that was set aside.
   */
  public static QuarantineEntry lostManifest(long epoch) {
    return new QuarantineEntry(new ObjectId(ObjectId.Kind.PAGE, epoch, NO_OBJECT), 0);
  }

  /** Whether a sweep must keep an object. A page may have named anything up to its own epoch. */
  public boolean protects(ObjectId other) {
    return object.equals(other)
        || (object.kind() == ObjectId.Kind.PAGE && other.epoch() <= object.epoch());
  }

  public boolean isLostManifest() {
    return object.id().equals(NO_OBJECT);
  }
}
