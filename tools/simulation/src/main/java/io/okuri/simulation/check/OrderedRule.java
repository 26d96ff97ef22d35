package io.okuri.simulation.check;

import static java.util.Objects.requireNonNull;
import static java.util.stream.Collectors.groupingBy;
import static java.util.stream.Collectors.toList;

import java.util.HashMap;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;

/** A FIFO group's messages are stored and delivered in the order sent, to one holder at a time. */
final class OrderedRule extends Rule {
  OrderedRule(History history) {
    super("Ordered", history);
  }

  @Override
  void check() {
    history.messages().stream()
        .filter(message -> message.send().group() != null)
        .collect(
            groupingBy(
                s -> s.call().place() + "/" + s.send().group(), LinkedHashMap::new, toList()))
        .values()
        .forEach(this::checkSends);
    for (List<Delivery> group : history.groups()) {
      forPairs(group, (one, other) -> checkDeliveries(group, one, other));
      forPairs(group, this::checkBatch);
      group.forEach(delivery -> checkFollowers(group, delivery));
    }
    history.calls().forEach(this::checkReceive);
  }

  private void checkSends(List<MessageHistory> group) {
    for (int i = 0; i < group.size(); i++) {
      for (MessageHistory later : group.subList(i + 1, group.size())) {
        if (later.call().reply() instanceof Reply.Sent sent && !sent.repeat()) {
          checkSends(group.get(i), later, requireNonNull(sent.sequence()));
        }
      }
    }
  }

  private void checkSends(MessageHistory earlier, MessageHistory later, long laterSequence) {
    Call first = earlier.call();
    Call second = later.call();
    boolean queuedBehind =
        second.begin() < first.returned() && first.client().equals(second.client());
    if (first.reply() instanceof Reply.Sent sent) {
      if (!sent.repeat()
          && (queuedBehind || first.end() < second.begin())
          && requireNonNull(sent.sequence()) >= laterSequence) {
        findings.add("they were stored out of order", earlier, later);
      }
    } else if (queuedBehind && first.returned() != Call.NEVER) {
      findings.add("a send failed, and one that was queued behind it went in", earlier, later);
    } else if (first.client().equals(second.client())
        && earlier.deliveries().stream()
            .anyMatch(d -> copies.isOriginal(d) && d.sequence() > laterSequence)) {
      findings.add("a send whose outcome was unknown landed after its node's next", earlier, later);
    }
  }

  /** Looks for a sign that {@code one} was still to be dealt with when {@code other} was seen. */
  private void checkDeliveries(List<Delivery> group, Delivery one, Delivery other) {
    if (one.validAfter() <= other.seenAt()
        || one.batch() == other.batch()
        || one.wasTakenAheadOf(other, group)
        || other.wasTakenAheadOf(one, group)) {
      return;
    }
    if (one.seenAt() < other.validAfter()) {
      findings.add(
          "their group had two holders at once", history.historyOf(one), history.historyOf(other));
    } else if (one.sequence() < other.sequence()
        && group.stream()
            .noneMatch(d -> d.sequence() == one.sequence() && d.batch() == other.batch())) {
      findings.add(
          "the second overtook the first", history.historyOf(one), history.historyOf(other));
    }
  }

  /**
   * Nothing behind a message is handed over, except together with it, until its ack was asked for.
   * This needs no time of a claim, and so holds for a worker's jobs too.
   */
  private void checkFollowers(List<Delivery> group, Delivery first) {
    MessageHistory message = history.historyOf(first);
    if (mayHaveLeftUnacked(message, first)) {
      return;
    }
    long ackAsked =
        message.deliveries().stream().mapToLong(Delivery::ackAskedAt).min().orElseThrow();
    for (Delivery follower : group) {
      if (follower.sequence() > first.sequence()
          && follower.seenAt() < ackAsked
          && message.deliveries().stream().noneMatch(d -> d.batch() == follower.batch())) {
        findings.add(
            "the second began before the first was done", message, history.historyOf(follower));
      }
    }
  }

  private boolean mayHaveLeftUnacked(MessageHistory message, Delivery seen) {
    return !history.drained()
        || message.deliveries().stream().anyMatch(other -> !copies.areSame(seen, other))
        || DurableRule.mayBeDiscarded(history, message);
  }

  private void checkBatch(Delivery one, Delivery other) {
    if (one.batch() == other.batch()
        && one.call().begin() < other.call().begin()
        && one.sequence() >= other.sequence()) {
      findings.add("a handler was given a group out of order", one.call(), other.call());
    }
  }

  private void checkReceive(Call call) {
    if (call.reply() instanceof Reply.Received received) {
      Map<String, Long> last = new HashMap<>();
      for (DeliveredMessage message : received.messages()) {
        Long sequence = message.sequence();
        Long before = sequence == null ? null : last.put("" + message.group(), sequence);
        if (sequence != null && before != null && before >= sequence) {
          findings.add("a receive gave a group out of order", call);
        }
      }
    }
  }
}
