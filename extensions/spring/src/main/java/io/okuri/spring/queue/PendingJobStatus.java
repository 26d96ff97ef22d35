package io.okuri.spring.queue;

import io.okuri.JobStatus;
import io.okuri.QueueName;
import java.time.Instant;
import java.util.Optional;
import java.util.OptionalInt;
import java.util.UUID;

/** The status of a job that is still in the outbox. */
record PendingJobStatus(UUID id, QueueName queue) implements JobStatus {
  @Override
  public State state() {
    return State.QUEUED;
  }

  @Override
  public int attempts() {
    return 0;
  }

  @Override
  public OptionalInt progress() {
    return OptionalInt.empty();
  }

  @Override
  public Optional<String> progressNote() {
    return Optional.empty();
  }

  @Override
  public boolean isCancelling() {
    return false;
  }

  @Override
  public Optional<byte[]> result() {
    return Optional.empty();
  }

  @Override
  public Optional<String> error() {
    return Optional.empty();
  }

  @Override
  public Optional<Instant> sentAt() {
    return Optional.empty();
  }

  @Override
  public Optional<Instant> dueAt() {
    return Optional.empty();
  }

  @Override
  public Optional<Instant> startedAt() {
    return Optional.empty();
  }

  @Override
  public Optional<Instant> finishedAt() {
    return Optional.empty();
  }
}
