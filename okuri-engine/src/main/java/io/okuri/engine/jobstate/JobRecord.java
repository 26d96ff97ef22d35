package io.okuri.engine.jobstate;

import io.okuri.QueueName;
import io.okuri.engine.hold.Hold;
import io.okuri.engine.value.JobKey;
import io.okuri.engine.value.ObjectId;
import io.okuri.engine.value.TimeWindow;
import java.time.Duration;
import java.time.Instant;
import java.util.Optional;

/**
 * How one stay of a message in a queue ended.
 *
 * @param target the queue that it went on to
 */
public record JobRecord(
    JobKey key,
    Outcome outcome,
    int attempts,
    Optional<Instant> startedAt,
    Instant finishedAt,
    Optional<String> error,
    Optional<QueueName> target,
    Optional<JobResult> result) {
  /** The ways for a message to leave a queue, but for a purge. */
  public enum Outcome {
    SUCCEEDED,
    FAILED,
    CANCELLED,
    EXPIRED,
    MOVED
  }

  /**
   * The record that a leaving message gets. Only an expiry makes a dead letter of an untried one.
   */
  public static JobRecord ofLeaving(JobKey key, Hold mark, Instant now) {
    Hold.Leaving leaving = (Hold.Leaving) mark.status();
    Outcome dead = mark.attempts() == 0 ? Outcome.EXPIRED : Outcome.FAILED;
    return new JobRecord(
        key,
        leaving.error().isPresent() ? dead : Outcome.MOVED,
        mark.attempts(),
        Optional.empty(),
        now,
        leaving.error(),
        Optional.of(leaving.target()),
        Optional.empty());
  }

  /** Whether no copy of the message went on, so that there can be no later record of it. */
  public boolean isLast() {
    return target.isEmpty();
  }

  /** When it is remembered. */
  public TimeWindow kept(Duration keep) {
    return TimeWindow.lasting(keep, finishedAt);
  }

  public Optional<ObjectId> resultObject() {
    return result.orElse(null) instanceof JobResult.Uploaded uploaded
        ? Optional.of(uploaded.object())
        : Optional.empty();
  }

  /** About what it takes when encoded. */
  public int bytes() {
    return 32
        + error.map(String::length).orElse(0)
        + target.map(name -> name.value().length()).orElse(0)
        + result.map(JobResult::bytes).orElse(0);
  }
}
