package io.okuri.simulation.check;

import java.time.Duration;
import java.util.ArrayList;
import java.util.Comparator;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.stream.Collectors;
import java.util.stream.Stream;
import org.jspecify.annotations.Nullable;

/** All nodes together keep to a queue's limits, and claim nothing while it is held back. */
final class LimitedRule extends Rule {
  private static final long SECOND = Duration.ofSeconds(1).toNanos();

  /** A time throughout which a delivery's claim was surely live. */
  private record Live(Delivery delivery, long from, long until) {}

  private final long lifted;

  LimitedRule(History history) {
    super("Limited", history);
    this.lifted = history.timeOf(Event.Unlimited.class);
  }

  @Override
  void check() {
    history.slack().ifPresent(this::check);
  }

  private void check(long slack) {
    for (Call call : history.calls()) {
      if (call.request() instanceof Request.HoldBack held && call.succeeded()) {
        checkHoldBack(call, call.begin() + held.time().toNanos() - slack);
      }
    }
    history.events(Event.Limited.class).forEach(limits -> check(limits, slack));
  }

  private void checkHoldBack(Call call, long until) {
    history
        .deliveries()
        .filter(
            d ->
                d.place().equals(call.place())
                    && d.claimedAfter() > call.end()
                    && d.seenAt() < until)
        .filter(d -> !history.mayHave(Request.Admin.RESUME, call.place(), call.begin(), d.seenAt()))
        .forEach(
            d ->
                findings.add(
                    "it was claimed while its queue was held back", history.historyOf(d), call));
  }

  private void check(Event.Limited limits, long slack) {
    Map<QueueIncarnation, List<Delivery>> byPlace =
        history
            .deliveries()
            .filter(d -> d.place().queue().equals(limits.queue()) && d.seenAt() < lifted)
            .sorted(Comparator.comparingLong(Delivery::seenAt))
            .collect(
                Collectors.groupingBy(Delivery::place, LinkedHashMap::new, Collectors.toList()));
    for (List<Delivery> deliveries : byPlace.values()) {
      checkRate(deliveries, limits.perSecond(), slack);
      checkInFlight(deliveries, limits, slack);
    }
  }

  /** Takes deliveries in the order in which they were seen. */
  private void checkRate(List<Delivery> deliveries, int perSecond, long slack) {
    if (deliveries.size() <= perSecond) {
      return;
    }
    for (long from : deliveries.stream().mapToLong(Delivery::claimedAfter).distinct().toArray()) {
      long count = 0;
      for (Delivery delivery : deliveries) {
        if (delivery.claimedAfter() >= from
            && ++count > perSecond * (1 + (delivery.seenAt() - from + slack) / SECOND)) {
          findings.add(
              "%d were claimed at a rate of %d a second since %d ms"
                  .formatted(count, perSecond, from / 1_000_000),
              delivery.call());
          return;
        }
      }
    }
  }

  /** Of claims that are all live at once, the last to be made must have seen the others. */
  private void checkInFlight(List<Delivery> deliveries, Event.Limited limits, long slack) {
    if (Math.min(limits.inFlight(), limits.inFlightPerTenant()) >= deliveries.size()) {
      return;
    }
    List<Live> live = new ArrayList<>();
    for (Live next :
        deliveries.stream()
            .flatMap(d -> liveTimes(d, slack))
            .sorted(Comparator.comparingLong(Live::from))
            .toList()) {
      live.add(next);
      live.removeIf(claim -> claim.until() <= next.from());
      String tenant = tenantOf(next.delivery());
      requireAtMost(limits.inFlight(), "", live);
      if (tenant != null) {
        requireAtMost(
            limits.inFlightPerTenant(),
            " for " + tenant,
            live.stream().filter(claim -> tenant.equals(tenantOf(claim.delivery()))).toList());
      }
    }
  }

  private void requireAtMost(int max, String whose, List<Live> live) {
    if (live.size() > max) {
      findings.add(
          "%d were in flight%s, where the limit is %d".formatted(live.size(), whose, max),
          live.stream().map(claim -> claim.delivery().call()).toArray(Call[]::new));
    }
  }

  /**
   * The claim's own time, and that of each extension, until anything else may have been done to it.
   */
  private Stream<Live> liveTimes(Delivery delivery, long slack) {
    long expiry =
        delivery.call().request() instanceof Request.Receive receive
            ? delivery.claimedAfter() + receive.visibility().toNanos() - slack
            : history.guarantees().leasesHold() && delivery.call().succeeded() ? Call.NEVER : 0;
    List<Settlement> all = delivery.settlements();
    List<Live> times = new ArrayList<>();
    times.add(
        new Live(
            delivery,
            delivery.seenAt(),
            all.stream().mapToLong(Settlement::begin).reduce(expiry, Math::min)));
    for (Settlement extension : all) {
      if (extension.verdict() == Verdict.EXTEND && extension.applied()) {
        long until =
            all.stream()
                .filter(
                    other ->
                        !other.call().equals(extension.call())
                            && other.call().end() > extension.begin())
                .mapToLong(Settlement::begin)
                .reduce(extension.begin() + extension.time().toNanos() - slack, Math::min);
        times.add(new Live(delivery, extension.call().returned(), until));
      }
    }
    return times.stream()
        .distinct()
        .filter(live -> live.from() < Math.min(live.until(), lifted) && !mayBeGone(live));
  }

  private boolean mayBeGone(Live live) {
    Delivery delivery = live.delivery();
    return Stream.of(Request.Admin.PURGE, Request.Admin.REDRIVE)
        .anyMatch(
            kind -> history.mayHave(kind, delivery.place(), delivery.claimedAfter(), live.until()));
  }

  private @Nullable String tenantOf(Delivery delivery) {
    return history.historyOf(delivery).send().tenant();
  }
}
