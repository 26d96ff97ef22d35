package io.okuri.engine.manifest;

import io.okuri.QueueName;
import io.okuri.QueueNotFoundException;
import io.okuri.QueueOptions;
import io.okuri.QueueSettings;
import io.okuri.engine.lane.Ordering;

/**
 * Whether a queue exists, and with which settings. It changes in the root shard, and spreads from
 * there to the others.
 *
 * @param incarnation tells this queue from earlier and later ones of the same name
 * @param revision grows with every change, through all incarnations. A shard takes only a higher
 *     one, so a node that stalled while spreading an old change cannot undo a newer one
 * @param spreading in the root, whether some shard may not have this revision yet
 */
public record QueueDefinition(
    Phase phase, long incarnation, long revision, boolean spreading, QueueSettings settings) {
  /** A queue goes round these in order. */
  public enum Phase {
    LIVE,
    DELETING,
    DELETED
  }

  /** A name that was never used is as good as deleted. */
  public static final QueueDefinition NONE =
      new QueueDefinition(
          Phase.DELETED, 0, 0, false, SettingsRules.of(new QueueName("none"), QueueOptions.none()));

  public boolean is(Phase expected, long expectedIncarnation) {
    return phase == expected && incarnation == expectedIncarnation;
  }

  public Ordering ordering() {
    return settings.fifo() ? Ordering.BY_GROUP : Ordering.NONE;
  }

  public void requireLive(long expectedIncarnation) {
    if (!is(Phase.LIVE, expectedIncarnation)) {
      throw new QueueNotFoundException("the queue has been deleted since it was opened");
    }
  }

  public QueueDefinition createdWith(QueueSettings initial) {
    return new QueueDefinition(
        Phase.LIVE, incarnation + 1, revision + 1, initial.shards() > 1, initial);
  }

  public QueueDefinition with(QueueSettings changed) {
    return changed.equals(settings) && changed.format() == settings.format()
        ? this
        : new QueueDefinition(phase, incarnation, revision + 1, changed.shards() > 1, changed);
  }

  /**
   * On the way to deletion, the phase itself says that there is something to finish. A tombstone
   * has format 1, so that any release can use the name again.
   */
  public QueueDefinition in(Phase next) {
    return new QueueDefinition(
        next, incarnation, revision + 1, false, SettingsRules.inFormat1(settings));
  }

  /** A new revision with no change, which makes sure that every shard has a manifest. */
  public QueueDefinition spreadingAgain() {
    return new QueueDefinition(phase, incarnation, revision + 1, settings.shards() > 1, settings);
  }

  public QueueDefinition spread() {
    return new QueueDefinition(phase, incarnation, revision, false, settings);
  }

  /**
   * This, in the format that a shard already has if that is newer. A root that was restored from
   * before an upgrade must not take the other shards back.
   */
  public QueueDefinition noOlderThan(QueueDefinition shard) {
    int format = shard.settings.format();
    return phase == Phase.LIVE && incarnation == shard.incarnation && format > settings.format()
        ? new QueueDefinition(phase, incarnation, revision, spreading, settings.withFormat(format))
        : this;
  }
}
