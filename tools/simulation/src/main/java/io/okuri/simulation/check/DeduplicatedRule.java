package io.okuri.simulation.check;

import static java.util.stream.Collectors.groupingBy;
import static java.util.stream.Collectors.toList;

import java.util.LinkedHashMap;
import java.util.List;
import java.util.Objects;
import java.util.Optional;

/** Within the window a key is accepted once, and a repeat gets the first message's id. */
final class DeduplicatedRule extends Rule {
  DeduplicatedRule(History history) {
    super("Deduplicated", history);
  }

  @Override
  void check() {
    history.messages().stream()
        .collect(
            groupingBy(
                s -> s.send().key() == null ? s.label() : s.call().place() + "/" + s.send().key(),
                LinkedHashMap::new,
                toList()))
        .values()
        .forEach(this::check);
  }

  private void check(List<MessageHistory> sameKey) {
    List<MessageHistory> stored = sameKey.stream().filter(MessageHistory::isStored).toList();
    history.slack().ifPresent(slack -> forPairs(stored, (one, other) -> check(one, other, slack)));
    for (MessageHistory message : sameKey) {
      if (message.call().reply() instanceof Reply.Sent repeat
          && repeat.repeat()
          && sameKey.stream().noneMatch(first -> explains(first, message.call(), repeat))) {
        findings.add(
            "it was called a repeat, but of no message that had its key within the window",
            message,
            sameKey.stream().map(MessageHistory::call).toArray(Call[]::new));
      }
    }
  }

  private void check(MessageHistory one, MessageHistory other, long slack) {
    long apart = Math.max(one.storedBy(), other.storedBy()) - one.call().begin();
    long from = one.call().begin();
    if (from < other.call().begin()
        && apart < window() - slack
        && !history.mayHave(
            Request.Admin.PURGE_WITH_KEYS, one.call().place(), from, from + apart)) {
      findings.add("one key was accepted twice within its window", one, other);
    }
  }

  private boolean explains(MessageHistory first, Call call, Reply.Sent repeat) {
    boolean inTime =
        first.call().begin() < call.end()
            && !wasForgotten(first, call)
            && history.slack().stream()
                .allMatch(s -> call.begin() - window() - s < first.storedBy());
    if (first.isStored()) {
      return inTime
          && first.id().equals(Optional.of(repeat.id()))
          && first.accepted().stream()
              .allMatch(s -> Objects.equals(s.sequence(), repeat.sequence()));
    }
    return inTime
        && first.call().isUnknown()
        && (DurableRule.mayBeDiscarded(history, first) || !history.drained());
  }

  private boolean wasForgotten(MessageHistory first, Call repeat) {
    return history.admin(Request.Admin.PURGE_WITH_KEYS).stream()
        .filter(purge -> purge.succeeded() && purge.place().equals(repeat.place()))
        .anyMatch(purge -> first.storedBy() < purge.begin() && purge.end() < repeat.begin());
  }

  private long window() {
    return history.guarantees().dedupWindow().toNanos();
  }
}
