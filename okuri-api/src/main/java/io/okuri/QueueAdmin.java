package io.okuri;

import java.time.Duration;
import java.util.List;
import java.util.Map;

/** What an operator does to a queue as a whole. Every call is safe while the queue is in use. */
public interface QueueAdmin {
  /** The settings, as the bucket has them now. */
  QueueSettings settings();

  /**
   * Changes the settings that {@code options} sets, and returns them all.
   *
   * @throws SettingsConflictException if it would change the number of shards, the format, or
   *     whether the queue is FIFO, or would set a limit on a queue of format 1
   * @throws IllegalArgumentException if it would set a limit that the queue cannot enforce
   */
  QueueSettings configure(QueueOptions options);

  /**
   * Raises the queue to the newest stored format, and its dead-letter queue too if that has the
   * default name. This cannot be undone: from then on nodes of release 0.1 cannot use them. It
   * rewrites no message, and is safe to repeat.
   *
   * @return the settings afterwards
   */
  default QueueSettings upgrade() {
    throw new UnsupportedOperationException("this queue cannot be upgraded");
  }

  /** Stops new deliveries on every node. Sends, acks, nacks and extensions go on. */
  void pause();

  /**
   * As {@link #pause}, but it ends by itself after {@code time}. It never shortens an earlier one.
   *
   * @throws SettingsConflictException if the queue has format 1
   */
  default void holdBack(Duration time) {
    throw new UnsupportedOperationException("this queue cannot be held back");
  }

  /** Ends a {@link #pause} or a {@link #holdBack}. */
  void resume();

  /**
   * Discards every message, those in flight and those set aside by {@link #repair} too.
   *
   * @return how many were ready, in flight or delayed
   */
  long purge();

  /**
   * As {@link #purge}, and forgets the dedup keys, so that the same messages can be sent again.
   * Keys whose window is a day or longer are kept.
   */
  @Internal
  default long purgeWithDedupKeys() {
    throw new UnsupportedOperationException("this queue cannot forget its dedup keys");
  }

  /** Discards the queue and its messages. A small tombstone stays, and the name can be reused. */
  void delete();

  /**
   * Says in plain words why the queue is or is not moving: who holds what, and whether it is
   * paused, blocked, at its cap, damaged at the front or contended. The wording may change in any
   * release. Changes nothing: on finding garbage it deletes a key that does not exist, to see
   * whether deletes are allowed.
   */
  List<Finding> status();

  /**
   * Moves messages to another queue, where they keep their ids and start with no attempt spent. It
   * takes those that were ready when it began. From a FIFO queue, unless ids are given, it takes
   * none that is behind one of its group that is in flight or waits for a retry. It also ends at
   * the first that is not yet due, and fails at damage. If it fails, some may have been moved, and
   * calling it again within a day moves each message once.
   *
   * <p>It may be 100 stretches ahead of a slow progress callback. Once the caller is interrupted or
   * the callback throws, only the stretch that is under way still moves: 1,000 messages at most.
   *
   * @return how many were moved
   * @throws QueueNotFoundException if a target does not exist
   * @throws IllegalArgumentException if the target is this queue
   * @throws OkuriException on reaching a message that has no group, if its target is FIFO
   */
  long redrive(RedriveOptions options);

  /**
   * The manifest as a tree of maps, lists, strings, numbers and booleans, with no message bodies.
   * It is for people: its shape may change in any release.
   */
  Map<String, Object> inspect();

  /** Reads and verifies every object that the queue names. Writes nothing. */
  CheckReport check();

  /**
   * Sets aside the messages that {@link #check} finds unreadable, so that they are no longer
   * offered. Their objects stay in the bucket until a {@link #purge}, and readable messages in the
   * same objects are still delivered. An object that the store refuses to read is left as it is.
   * For a damaged manifest, see {@link Okuri#salvage}.
   *
   * @return what was set aside
   */
  List<Damage> repair();

  /**
   * Deletes now every object of the queue that it does not need. Nodes also do this in the
   * background.
   *
   * @return how many objects were deleted
   */
  long gc();
}
