package io.okuri.simulation.check;

import static java.util.Objects.requireNonNull;

import java.util.ArrayList;
import java.util.List;

/** One message's part in a receive, or one job, with all that was then done about it. */
final class Delivery {
  private final Call call;
  private final DeliveredMessage message;
  private final long claimedAfter;
  private final List<Settlement> settlements = new ArrayList<>();
  private long validAfter;

  Delivery(Call call, DeliveredMessage message, long claimedAfter) {
    this.call = call;
    this.message = message;
    this.claimedAfter = claimedAfter;
    this.validAfter = claimedAfter;
  }

  void add(Settlement settlement) {
    settlements.add(settlement);
    if (settlement.applied()) {
      validAfter = Math.max(validAfter, settlement.begin());
    }
  }

  Call call() {
    return call;
  }

  QueueIncarnation place() {
    return call.place();
  }

  DeliveredMessage message() {
    return message;
  }

  List<Settlement> settlements() {
    return settlements;
  }

  boolean isJob() {
    return call.request() instanceof Request.Job;
  }

  /** Equal for the messages that were handed over together. */
  long batch() {
    return call.request() instanceof Request.Job job ? job.batch() : call.id();
  }

  /** Its claim was made after this time. */
  long claimedAfter() {
    return claimedAfter;
  }

  /** Its claim was made before this time. */
  long seenAt() {
    return isJob() ? call.begin() : call.returned();
  }

  /** At some instant after this time, its claim was the message's newest. */
  long validAfter() {
    return validAfter;
  }

  /** Its place in its group, in a FIFO queue. */
  long sequence() {
    return requireNonNull(message.sequence());
  }

  boolean wasAcked() {
    return settlements.stream().anyMatch(s -> s.verdict() == Verdict.ACK && s.applied());
  }

  /** When an ack that may have been applied was first asked for, or {@link Call#NEVER}. */
  long ackAskedAt() {
    return settlements.stream()
        .filter(s -> s.verdict() == Verdict.ACK && s.mayHaveApplied())
        .mapToLong(Settlement::begin)
        .min()
        .orElse(Call.NEVER);
  }

  boolean mayHaveHad(Verdict verdict) {
    return settlements.stream().anyMatch(s -> s.verdict() == verdict && s.mayHaveApplied());
  }

  /** Whether SQS's rules let this be taken from the claim that had both it and a later message. */
  boolean wasTakenAheadOf(Delivery follower, List<Delivery> group) {
    return call.request() instanceof Request.Receive receive
        && receive.sqsRules()
        && !follower.isJob()
        && sequence() < follower.sequence()
        && group.stream()
            .anyMatch(d -> d.sequence() == sequence() && d.batch() == follower.batch());
  }
}
