package io.okuri.engine.model;

import io.okuri.QueueNotFoundException;
import io.okuri.QueueSettings;

/**
 * Whether a queue exists, and with which settings.
 *
 * @param incarnation tells this queue from earlier and later ones of the same name
 */
public record Definition(Phase phase, long incarnation, QueueSettings settings) {
  /** A queue goes round these in order. */
  public enum Phase {
    LIVE,
    DELETING,
    DELETED
  }

  /** A name that was never used is as good as deleted. */
  public static final Definition NONE = new Definition(Phase.DELETED, 0, Settings.DEFAULTS);

  public boolean is(Phase expected, long expectedIncarnation) {
    return phase == expected && incarnation == expectedIncarnation;
  }

  public void requireLive(long expectedIncarnation) {
    if (!is(Phase.LIVE, expectedIncarnation)) {
      throw new QueueNotFoundException("the queue has been deleted since it was opened");
    }
  }

  public Definition in(Phase next) {
    return new Definition(next, incarnation, settings);
  }

  public Definition with(QueueSettings changed) {
    return new Definition(phase, incarnation, changed);
  }
}
