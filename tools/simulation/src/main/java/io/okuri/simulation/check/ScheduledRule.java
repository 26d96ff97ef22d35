package io.okuri.simulation.check;

import java.util.Comparator;
import java.util.List;
import java.util.Map;
import java.util.OptionalLong;
import java.util.SortedMap;
import java.util.TreeMap;

/** A schedule fires each tick once, keeps its runs apart, and is silenced by no wrong clock. */
final class ScheduledRule extends Rule {
  /** Under wild clocks a tick may come round again, but not while it is among the recent ones. */
  private static final int REMEMBERED = 14;

  ScheduledRule(History history) {
    super("Scheduled", history);
  }

  @Override
  void check() {
    Map<String, SortedMap<Long, Event.Fired>> bySchedule = new TreeMap<>();
    history
        .events(Event.Fired.class)
        .sorted(Comparator.comparingLong(Event::at))
        .forEach(
            run ->
                bySchedule
                    .computeIfAbsent(run.schedule(), name -> new TreeMap<>())
                    .putIfAbsent(run.sequence(), run));
    bySchedule.values().forEach(runs -> check(List.copyOf(runs.values())));
    history
        .events(Event.Awaited.class)
        .filter(
            wait ->
                history
                    .events(Event.Fired.class)
                    .noneMatch(
                        run ->
                            run.schedule().equals(wait.schedule())
                                && wait.at() < run.dueAt()
                                && run.dueAt() <= run.at()))
        .forEach(
            wait -> findings.add(wait.schedule() + " stayed silent once the clocks were right"));
  }

  /** Takes each run's first delivery, in the order in which they were stored. */
  private void check(List<Event.Fired> runs) {
    OptionalLong slack = history.slack();
    for (int i = 1; i < runs.size(); i++) {
      Event.Fired run = runs.get(i);
      int since = slack.isPresent() ? 0 : run.overlap() ? Math.max(0, i - REMEMBERED) : i;
      if (runs.subList(since, i).stream().anyMatch(earlier -> earlier.dueAt() == run.dueAt())) {
        findings.add("a tick was fired twice: " + run);
      }
      if (!run.overlap()
          && slack.isPresent()
          && run.sentAt() + slack.getAsLong() < runs.get(i - 1).at()) {
        findings.add("a run was sent before the last had even been delivered: " + run);
      }
    }
  }
}
