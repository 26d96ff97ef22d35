package io.okuri.simulation.check;

import java.time.Duration;
import java.util.Set;

/** What a queue says of a job agrees with what its clients saw, and a success has its result. */
final class TrackedRule extends Rule {
  private static final Set<String> UNFINISHED =
      Set.of("QUEUED", "RUNNING", "RETRYING", "READY", "IN_FLIGHT", "DELAYED", "SIGNALLED");
  private static final Set<String> GONE =
      Set.of("SUCCEEDED", "FAILED", "EXPIRED", "FINISHED", "MOVED", "NOT_FOUND");

  TrackedRule(History history) {
    super("Tracked", history);
  }

  @Override
  void check() {
    for (MessageHistory message : history.messages()) {
      for (Request.ById.Action action : Request.ById.Action.values()) {
        for (Call call : history.byId(action, message)) {
          if (call.reply() instanceof Reply.Found found
              && call.place().equals(message.call().place())) {
            message.deliveries().stream()
                .filter(copies::isOriginal)
                .forEach(delivery -> check(message, call, found, delivery));
            if (action == Request.ById.Action.STATUS) {
              checkStatus(message, call, found);
            }
          }
        }
      }
    }
  }

  private void check(MessageHistory message, Call call, Reply.Found found, Delivery delivery) {
    if (GONE.contains(found.answer()) && delivery.validAfter() > call.end()) {
      findings.add("it was said to be gone, and was still in its queue", message, call);
    }
    for (Settlement ack : delivery.settlements()) {
      if (ack.verdict() == Verdict.ACK && ack.applied() && ack.call().end() < call.begin()) {
        boolean forgotten = found.answer().equals("NOT_FOUND") && !isSurelyKept(ack.begin(), call);
        if (!forgotten && !Set.of("SUCCEEDED", "FINISHED").contains(found.answer())) {
          findings.add("it had been acked, and was not said to have succeeded", message, call);
        }
      }
    }
  }

  private void checkStatus(MessageHistory message, Call call, Reply.Found found) {
    switch (found.answer()) {
      case "SUCCEEDED" -> {
        if (message.deliveries().stream()
            .noneMatch(
                d -> d.ackAskedAt() < call.end() && d.message().attempt() == found.attempts())) {
          findings.add(
              "it was said to have succeeded, and nobody had acked that attempt", message, call);
        } else if (!(message.label() + "/" + found.attempts()).equals(found.result())) {
          findings.add("it was said to have succeeded, without its result", message, call);
        }
      }
      case "CANCELLED" -> {
        if (!history.mayBeCancelled(message, call.end())) {
          findings.add("it was said to be cancelled, and nobody had cancelled it", message, call);
        }
      }
      case "NOT_FOUND" -> {
        if (isSurelyKept(message.call().begin(), call)
            && history.admin(Request.Admin.REDRIVE).isEmpty()
            && !DurableRule.mayBeDiscarded(history, message)
            && !history.mayHave(
                Request.Admin.PURGE, call.place(), message.call().begin(), call.end())) {
          findings.add("it was not found, though its queue keeps records", message, call);
        }
      }
      default -> checkAfterCancel(message, call, found);
    }
  }

  private void checkAfterCancel(MessageHistory message, Call call, Reply.Found found) {
    for (Call cancel : history.byId(Request.ById.Action.CANCEL, message)) {
      if (UNFINISHED.contains(found.answer())
          && cancel.end() < call.begin()
          && cancel.reply() instanceof Reply.Found answer
          && answer.answer().equals("CANCELLED")
          && history.admin(Request.Admin.REDRIVE).isEmpty()) {
        findings.add("it had been cancelled, and was said to be unfinished", message, cancel, call);
      }
    }
  }

  /** Whether a record that was made after some time is still there when a call ends. */
  private boolean isSurelyKept(long madeAfter, Call call) {
    Duration keep = history.jobSettings().keep();
    return keep != null
        && history.slack().stream()
            .anyMatch(slack -> call.end() < madeAfter + keep.toNanos() - slack);
  }
}
