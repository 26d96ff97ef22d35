package io.okuri.cli.job;

import io.okuri.JobChange;
import io.okuri.JobStatus;
import io.okuri.MessageQueue;
import io.okuri.OkuriException;
import io.okuri.QueueName;
import io.okuri.cli.console.HumanText;
import io.okuri.cli.console.JsonWriter;
import java.util.Optional;

/** Says what a cancel or a retry did. */
final class ChangeText {
  /** For an id that a failed command had no answer for. */
  static final String UNANSWERED = "unknown: the command failed first. It is safe to run it again";

  private ChangeText() {}

  /** The case of one job, and what follows from it. */
  static String describe(JobChange change, MessageQueue queue) {
    return switch (change.outcome()) {
      case MOVED ->
          change
              .target()
              .map(
                  target ->
                      "moved to "
                          + target
                          + ": ask that queue, or bring it back with "
                          + redrive(change, target, queue))
              .orElse("moved to another queue");
      case FINISHED -> finished(change, queue);
      case CANCELLED, SIGNALLED, READY, IN_FLIGHT, DELAYED, NOT_FOUND -> caseOf(change.outcome());
    };
  }

  /** Such as {@code 12 messages cancelled}. */
  static String total(JobChange.Outcome outcome, long count) {
    return HumanText.count(count, "message") + " " + caseOf(outcome);
  }

  private static String caseOf(JobChange.Outcome outcome) {
    return switch (outcome) {
      case CANCELLED -> "cancelled";
      case SIGNALLED -> "signalled: claimed, so it may be running and may still succeed";
      case READY -> "ready";
      case IN_FLIGHT -> "in flight: left alone";
      case DELAYED -> "still delayed: a FIFO queue's delay cannot be cut short";
      case MOVED -> "moved to another queue";
      case FINISHED -> "already finished";
      case NOT_FOUND -> "not found";
    };
  }

  private static String finished(JobChange change, MessageQueue queue) {
    return caseOf(change.outcome())
        + finalState(change, queue).map(state -> ": " + JsonWriter.word(state)).orElse("");
  }

  private static Optional<JobStatus.State> finalState(JobChange change, MessageQueue queue) {
    try {
      return queue.job(change.id()).map(JobStatus::state).filter(JobStatus.State::isFinished);
    } catch (OkuriException e) {
      return Optional.empty(); // The line is true without it, and the later ids need theirs.
    }
  }

  /** Names the destination, since a bare redrive guesses its direction from the queue's name. */
  private static String redrive(JobChange change, QueueName from, MessageQueue to) {
    return "'okuri redrive %s --to %s --id %s'".formatted(from, to.name(), change.id());
  }
}
