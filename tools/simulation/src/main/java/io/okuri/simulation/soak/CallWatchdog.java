package io.okuri.simulation.soak;

import io.okuri.Durations;
import io.okuri.simulation.soak.Violations.Rule;
import java.time.Duration;
import java.util.List;
import java.util.Set;
import java.util.concurrent.ConcurrentHashMap;
import java.util.function.Supplier;

/** Reports each call that outlives its limit, whether or not it ever ends. Thread-safe. */
final class CallWatchdog {
  /** A call that is under way, until it is ended. */
  final class Call {
    private final String name;
    private final Duration limit;
    private final Supplier<Duration> start;

    private Call(String name, Duration limit, Supplier<Duration> start) {
      this.name = name;
      this.limit = limit;
      this.start = start;
    }

    void end() {
      open.remove(this);
    }
  }

  private final Set<Call> open = ConcurrentHashMap.newKeySet();
  private final RunClock clock;
  private final Violations violations;

  CallWatchdog(RunClock clock, Violations violations) {
    this.clock = clock;
    this.violations = violations;
  }

  /** Watches a call whose time counts from {@code start}, which may move on. */
  Call begin(String name, Duration limit, Supplier<Duration> start) {
    Call call = new Call(name, limit, start);
    open.add(call);
    return call;
  }

  /** Makes a blocking call, and watches it. */
  <T> T watch(String name, Duration limit, Supplier<T> blocking) {
    Duration start = clock.now();
    Call call = begin(name, limit, () -> start);
    try {
      return blocking.get();
    } finally {
      call.end();
    }
  }

  /** To be called each time that the clock moves. */
  void check() {
    for (Call call : List.copyOf(open)) {
      if (clock.now().minus(call.start.get()).compareTo(call.limit) > 0 && open.remove(call)) {
        violations.add(
            Rule.LATE_CALL,
            "%s had not ended after %s".formatted(call.name, Durations.format(call.limit)));
      }
    }
  }
}
