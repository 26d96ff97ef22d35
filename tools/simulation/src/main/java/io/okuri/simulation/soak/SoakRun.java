package io.okuri.simulation.soak;

import io.okuri.Durations;
import io.okuri.Okuri;
import io.okuri.OkuriOptions;
import io.okuri.simulation.soak.EventCounts.Event;
import io.okuri.simulation.soak.Violations.Rule;
import io.okuri.spi.Stores;
import java.io.PrintStream;
import java.nio.file.Path;
import java.time.Duration;
import java.util.List;
import java.util.function.IntSupplier;

/** Takes one node through rounds of load, an outage, load again and a drain. */
final class SoakRun {
  /** Rounds beyond the run's length, for a machine too busy to have met every event by then. */
  private static final int EXTRA_ROUNDS = 3;

  private final long began = System.nanoTime();
  private final Duration length;
  private final PrintStream out;
  private final Timing timing;
  private final Monitor monitor;
  private final Violations violations;
  private final GrowthRules growth;
  private final HangingStore store;
  private final FaultyListener listener;
  private final Workload workload;

  SoakRun(Path directory, Duration length, PrintStream out) {
    this.length = length;
    this.out = out;
    this.timing = Timing.forRun(length);
    this.monitor = Monitor.start(timing);
    this.violations = monitor.violations();
    this.growth = new GrowthRules(violations);
    this.store =
        new HangingStore(Stores.open("file:" + directory.toAbsolutePath()), monitor.ledger());
    this.listener = new FaultyListener(monitor.counts());
    this.workload = new Workload(timing, monitor);
  }

  /**
   * Gives the violations. It stops after the first round that has any, and leaves the node open.
   */
  List<String> run() throws InterruptedException {
    Thread.setDefaultUncaughtExceptionHandler(
        (thread, e) -> violations.add(Rule.CRASH, thread.getName() + " died of " + e));
    out.printf(
        "%d queues for %s, with a timeout of %s and outages of %s%n",
        Workload.QUEUES,
        Durations.format(length),
        Durations.format(timing.timeout()),
        Durations.format(timing.outage()));
    try (Okuri creator = Okuri.open(store, OkuriOptions.defaults())) {
      workload.createQueues(creator);
    }
    Okuri okuri =
        Okuri.open(
            store,
            OkuriOptions.defaults()
                .withTimeout(timing.timeout())
                .withLinger(Timing.LINGER)
                .withListener(listener));
    workload.start(okuri);
    runRounds();
    growth.checkTrends();
    if (violations.rules().isEmpty()) {
      workload.stop();
      okuri.close();
      monitor.counts().missing().forEach(e -> violations.add(Rule.COVERAGE, "there was no " + e));
    }
    return violations.lines();
  }

  private void runRounds() throws InterruptedException {
    do {
      round();
    } while (violations.rules().isEmpty() && elapsed().plus(timing.outage()).compareTo(length) < 0);
    for (int extra = 0; extra < EXTRA_ROUNDS; extra++) {
      if (violations.rules().isEmpty() && !monitor.counts().missing().isEmpty()) {
        round();
      }
    }
  }

  private void round() throws InterruptedException {
    workload.setSending(true);
    listener.setSlow(true);
    phase("load", timing.load());
    store.setHanging(true);
    phase("outage", timing.outage());
    store.setHanging(false);
    phase("recovery", timing.load());
    workload.setSending(false);
    listener.setSlow(false);
    if (!awaitZero(monitor.ledger()::unfinished)) {
      monitor.ledger().checkDrained();
    } else if (!awaitZero(() -> workload.undrainedQueues().size())) {
      violations.add(Rule.UNSETTLED, "these did not drain: " + workload.undrainedQueues());
    }
    growth.checkAtRest(sample("rest"));
  }

  private void phase(String name, Duration time) throws InterruptedException {
    Duration end = monitor.clock().now().plus(time);
    while (monitor.clock().now().compareTo(end) < 0) {
      Thread.sleep(RunClock.TICK.toMillis());
    }
    growth.check(sample(name));
  }

  /** Waits for as long as the count keeps falling, and says whether it reached zero. */
  private boolean awaitZero(IntSupplier count) throws InterruptedException {
    int least = Integer.MAX_VALUE;
    Duration fellAt = Duration.ZERO;
    for (int left; (left = count.getAsInt()) > 0; Thread.sleep(250)) {
      if (left < least) {
        least = left;
        fellAt = monitor.clock().now();
      } else if (monitor.clock().now().minus(fellAt).compareTo(timing.drainPatience()) > 0) {
        return false;
      }
    }
    return true;
  }

  private ResourceUsage sample(String phase) {
    ResourceUsage usage = ResourceUsage.measure();
    EventCounts counts = monitor.counts();
    if (usage.requests() > 0) {
      counts.add(Event.REQUESTS_COUNTED);
    }
    out.printf(
        "%5ds %-8s heap %5.1f MiB, threads %3d, requests %3d, sent %d, failed %d, unfinished %d,"
            + " dead letters %d%n",
        elapsed().toSeconds(),
        phase,
        usage.heapBytes() / (double) (1 << 20),
        usage.threads(),
        usage.requests(),
        counts.get(Event.SEND_CONFIRMED),
        counts.get(Event.SEND_FAILED),
        monitor.ledger().unfinished(),
        counts.get(Event.DEAD_LETTER));
    return usage;
  }

  private Duration elapsed() {
    return Duration.ofNanos(System.nanoTime() - began);
  }
}
