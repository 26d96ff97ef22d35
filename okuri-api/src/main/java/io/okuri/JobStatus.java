package io.okuri;

import static java.nio.charset.StandardCharsets.UTF_8;

import java.time.Instant;
import java.util.Optional;
import java.util.OptionalInt;
import java.util.UUID;

/** How a job stood at one moment. A job is a message, known by the id that its send returned. */
public interface JobStatus {
  /** The stages of a job. */
  enum State {
    /** It has not been tried yet. It may be delayed. */
    QUEUED,
    /** It is claimed. A worker may hold it for a moment before its handler starts. */
    RUNNING,
    /** An attempt has failed, and another is to come. */
    RETRYING,
    /** It was acked. */
    SUCCEEDED,
    /** It became a dead letter. A redrive starts it again. */
    FAILED,
    /** It was cancelled before it had succeeded. */
    CANCELLED,
    /** It had not started by its expiry. If it became a dead letter, a redrive starts it again. */
    EXPIRED;

    /** Whether nothing more will happen to the job by itself. */
    public boolean isFinished() {
      return this != QUEUED && this != RUNNING && this != RETRYING;
    }
  }

  /** The id that its send returned. */
  UUID id();

  /** The queue that has it or finished with it: another than was asked, after a redrive to that. */
  QueueName queue();

  /** Its stage. */
  State state();

  /** How often it has been delivered since it came to its queue. */
  int attempts();

  /** The percentage that its running handler last {@linkplain Job#setProgress reported}. */
  OptionalInt progress();

  /** The note that came with the {@link #progress}. */
  Optional<String> progressNote();

  /** Whether it has been cancelled while running, and its handler has not ended yet. */
  boolean isCancelling();

  /** A copy of the result, if it has succeeded and was {@linkplain Job#setResult given one}. */
  Optional<byte[]> result();

  /** The result as UTF-8 text, with U+FFFD for any bytes that are not. */
  default Optional<String> resultText() {
    return result().map(bytes -> new String(bytes, UTF_8));
  }

  /** Why it failed or expired. Until it has finished, its {@link QueuedMessage#lastError}. */
  Optional<String> error();

  /** When it was sent. It is unknown for a finished job that release 0.1 sent. */
  Optional<Instant> sentAt();

  /** When it is due, if it has to wait for a delay or a retry. */
  Optional<Instant> dueAt();

  /** When it was claimed, if it is running, has succeeded or was cancelled while running. */
  Optional<Instant> startedAt();

  /** When it finished, if it has. */
  Optional<Instant> finishedAt();
}
