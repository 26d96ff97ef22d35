package io.okuri.engine.job;

import io.okuri.JobStatus;
import io.okuri.MessageState;
import io.okuri.QueueName;
import io.okuri.engine.browse.FoundMessage;
import io.okuri.engine.hold.Hold;
import io.okuri.engine.hold.Progress;
import io.okuri.engine.jobstate.JobRecord;
import io.okuri.engine.value.Bytes;
import io.okuri.engine.value.JobIds;
import java.time.Instant;
import java.util.Optional;
import java.util.OptionalInt;
import java.util.UUID;

/** A job's status, from its record or from the message itself. */
record JobView(
    @Override UUID id,
    @Override QueueName queue,
    @Override State state,
    @Override int attempts,
    Optional<Progress> reported,
    @Override boolean isCancelling,
    Optional<Bytes> resultBytes,
    @Override Optional<String> error,
    @Override Optional<Instant> sentAt,
    @Override Optional<Instant> dueAt,
    @Override Optional<Instant> startedAt,
    @Override Optional<Instant> finishedAt)
    implements JobStatus {
  /** A job that has only been moved counts as queued, until its target says more. */
  static JobView of(QueueName queue, JobRecord record, Optional<Bytes> result) {
    State state =
        switch (record.outcome()) {
          case SUCCEEDED -> State.SUCCEEDED;
          case FAILED -> State.FAILED;
          case CANCELLED -> State.CANCELLED;
          case EXPIRED -> State.EXPIRED;
          case MOVED -> State.QUEUED;
        };
    UUID id = record.key().id();
    return new JobView(
        id,
        queue,
        state,
        record.attempts(),
        Optional.empty(),
        false,
        result,
        record.error(),
        JobIds.sentAt(id),
        Optional.empty(),
        record.startedAt(),
        Optional.of(record.finishedAt()).filter(time -> state.isFinished()));
  }

  /** Takes a message that is not leaving. */
  static JobView of(QueueName queue, FoundMessage message, Optional<Progress> progress) {
    boolean running = message.state() == MessageState.IN_FLIGHT;
    return new JobView(
        message.id(),
        queue,
        running ? State.RUNNING : message.attempt() > 0 ? State.RETRYING : State.QUEUED,
        message.attempt(),
        progress,
        message.isCancelled(),
        Optional.empty(),
        message.lastError(),
        Optional.of(message.sentAt()),
        message.dueAt().filter(time -> message.state() != MessageState.READY),
        message.hold().filter(hold -> running).map(hold -> ((Hold.Claimed) hold.status()).since()),
        Optional.empty());
  }

  @Override
  public OptionalInt progress() {
    return reported.stream().mapToInt(Progress::percent).findAny();
  }

  @Override
  public Optional<String> progressNote() {
    return reported.map(Progress::note).filter(note -> !note.isEmpty());
  }

  @Override
  public Optional<byte[]> result() {
    return resultBytes.map(Bytes::copy);
  }

  /** Leaves out the result and the error, which do not belong in a log. */
  @Override
  public String toString() {
    return "job %s of %s: %s, attempts %d".formatted(id, queue, state, attempts);
  }
}
