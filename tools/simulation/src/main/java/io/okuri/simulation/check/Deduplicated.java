package io.okuri.simulation.check;

import static java.util.stream.Collectors.groupingBy;
import static java.util.stream.Collectors.toList;

import java.util.LinkedHashMap;
import java.util.List;
import java.util.Objects;
import java.util.Optional;

/** Within the window a key is accepted once, and a repeat gets the first message's id. */
final class Deduplicated extends Rule {
  Deduplicated(Ledger ledger) {
    super("Deduplicated", ledger);
  }

  @Override
  void check() {
    ledger.stories().stream()
        .collect(
            groupingBy(
                s -> s.send().key() == null ? s.label() : s.call().place() + "/" + s.send().key(),
                LinkedHashMap::new,
                toList()))
        .values()
        .forEach(this::check);
  }

  private void check(List<Story> sameKey) {
    List<Story> stored = sameKey.stream().filter(Story::isStored).toList();
    ledger.slack().ifPresent(slack -> forPairs(stored, (one, other) -> check(one, other, slack)));
    for (Story story : sameKey) {
      if (story.call().reply() instanceof Reply.Sent repeat
          && repeat.repeat()
          && sameKey.stream().noneMatch(first -> explains(first, story.call(), repeat))) {
        findings.add(
            "it was called a repeat, but of no message that had its key within the window",
            story,
            sameKey.stream().map(Story::call).toArray(Call[]::new));
      }
    }
  }

  private void check(Story one, Story other, long slack) {
    long apart = Math.max(one.storedBy(), other.storedBy()) - one.call().begin();
    if (one.call().begin() < other.call().begin() && apart < window() - slack) {
      findings.add("one key was accepted twice within its window", one, other);
    }
  }

  private boolean explains(Story first, Call call, Reply.Sent repeat) {
    boolean inTime =
        first.call().begin() < call.end()
            && ledger.slack().stream()
                .allMatch(s -> call.begin() - window() - s < first.storedBy());
    if (first.isStored()) {
      return inTime
          && first.id().equals(Optional.of(repeat.id()))
          && first.accepted().stream()
              .allMatch(s -> Objects.equals(s.sequence(), repeat.sequence()));
    }
    return inTime
        && first.call().isUnknown()
        && (Durable.mayBeDiscarded(ledger, first) || !ledger.drained());
  }

  private long window() {
    return ledger.terms().dedupWindow().toNanos();
  }
}
