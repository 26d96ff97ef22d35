package io.okuri.simulation;

import io.okuri.simulation.world.RarePath;
import io.okuri.simulation.world.Simulation;
import java.io.PrintStream;
import java.util.EnumMap;
import java.util.List;
import java.util.Locale;
import java.util.Map;
import java.util.Optional;
import java.util.SortedSet;
import java.util.TreeSet;
import java.util.stream.LongStream;
import java.util.stream.Stream;

/** What some seeds came to between them. Safe on any thread. */
final class Campaign {
  /** With this many seeds, missing a rare path means that the simulator has lost its reach. */
  static final int SEEDS_FOR_COVERAGE = 200;

  private final Map<RarePath, Long> times = new EnumMap<>(RarePath.class);
  private final Map<RarePath, Long> seedsReaching = new EnumMap<>(RarePath.class);
  private final SortedSet<Long> failed = new TreeSet<>();
  private long seeds;
  private long operations;
  private long faults;
  private long fingerprint;

  /** Runs seeds on every core, and prints each failure as it is found. */
  static Campaign of(long first, long count, PrintStream out) {
    Campaign campaign = new Campaign();
    LongStream.range(first, first + count)
        .parallel()
        .mapToObj(seed -> Simulation.run(seed, Optional.empty()))
        .forEach(result -> campaign.add(result, out));
    return campaign;
  }

  synchronized void add(Simulation.Result result, PrintStream out) {
    seeds++;
    operations += result.operations();
    faults += result.faults();
    fingerprint += result.fingerprint();
    result.paths().forEach((path, count) -> times.merge(path, count, Long::sum));
    result.paths().keySet().forEach(path -> seedsReaching.merge(path, 1L, Long::sum));
    if (!result.violations().isEmpty()) {
      failed.add(result.seed());
      out.printf("Seed %d failed. Replay it with: scripts/simulate %<d 1 --trace%n", result.seed());
      result.violations().forEach(violation -> out.println("  " + violation));
    }
  }

  synchronized boolean passed() {
    return failed.isEmpty() && unreached().isEmpty();
  }

  synchronized long operationsASeed() {
    return operations / seeds;
  }

  synchronized long faultsASeed() {
    return faults / seeds;
  }

  synchronized void summarise(PrintStream out) {
    out.printf("%-36s %10s %8s%n", "rare path", "times", "seeds");
    for (RarePath path : RarePath.values()) {
      out.printf(
          Locale.ROOT,
          "%-36s %10d %8d%n",
          words(path),
          times.getOrDefault(path, 0L),
          seedsReaching.getOrDefault(path, 0L));
    }
    out.printf(
        Locale.ROOT,
        "%d seeds, averaging %d operations and %d faults. Fingerprint %016x%n",
        seeds,
        operationsASeed(),
        faultsASeed(),
        fingerprint);
    unreached().forEach(path -> out.println("Never reached: " + words(path)));
    out.println(passed() ? "Passed" : failed.isEmpty() ? "FAILED" : "FAILED: seeds " + failed);
  }

  private List<RarePath> unreached() {
    return Stream.of(RarePath.values())
        .filter(path -> seeds >= SEEDS_FOR_COVERAGE && !times.containsKey(path))
        .toList();
  }

  private static String words(RarePath path) {
    return path.name().toLowerCase(Locale.ROOT).replace('_', ' ');
  }
}
