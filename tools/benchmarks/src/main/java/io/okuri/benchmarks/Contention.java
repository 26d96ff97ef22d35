package io.okuri.benchmarks;

import static io.okuri.benchmarks.Unit.MILLIS;
import static io.okuri.benchmarks.Unit.PERCENT;
import static io.okuri.benchmarks.Unit.PLAIN;

import io.okuri.OverloadedException;
import io.okuri.benchmarks.load.Outcome;
import io.okuri.benchmarks.load.ParallelTasks;
import io.okuri.benchmarks.load.Requests;
import io.okuri.benchmarks.load.Workload;
import java.util.ArrayList;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.concurrent.Callable;
import java.util.function.ToDoubleFunction;

/** Ever more nodes, each sending 100 messages a second to one shard. */
final class Contention {
  /** Those in one group are light enough to run side by side. */
  private static final List<List<Integer>> GROUPS =
      List.of(List.of(1, 2, 4, 8), List.of(16), List.of(32));

  private static final int NODES_WITH_TARGETS = 8;

  private Contention() {}

  static Report run(RunSize scale) throws InterruptedException {
    List<Outcome> runs = new ArrayList<>();
    for (List<Integer> group : GROUPS) {
      ParallelTasks.run(group.stream().map(nodes -> trial(scale, nodes)).toList())
          .forEach(run -> run.ifPresent(runs::add));
    }
    Outcome judged =
        runs.stream().filter(run -> nodes(run) == NODES_WITH_TARGETS).findFirst().orElseThrow();
    double overloaded = GROUPS.stream().mapToInt(List::size).sum() - runs.size();
    String at = NODES_WITH_TARGETS + " nodes: ";
    return new Report(
        List.of(
            Measurement.of(at + "PUT attempts a commit", attempts(judged), PLAIN).atMost(1.2),
            Measurement.of(at + "send p99", judged.send().millisAt(99), MILLIS).atMost(1_200),
            Measurement.of(at + "least share", leastShare(judged), PERCENT).atLeast(50),
            Measurement.of("Runs left out below, since sends timed out", overloaded, PLAIN)
                .atMost(0)),
        List.of(
            new Table(
                List.of(
                    "Nodes",
                    "Attempts a commit",
                    "Commits",
                    "p50",
                    "p90",
                    "p99",
                    "Longest",
                    "Least share"),
                runs.stream().map(Contention::row).toList())),
        Map.of("contention.svg", chart(runs)));
  }

  /** Gives nothing if the shard cannot carry so many nodes, which is a finding and not a loss. */
  private static Callable<Optional<Outcome>> trial(RunSize scale, int nodes) {
    Workload workload =
        Workload.paced(100)
            .producers(nodes)
            .consumers(0)
            .lasting(scale.seconds(5), scale.seconds(20));
    return () -> {
      try {
        return Optional.of(S3Like.run(workload));
      } catch (OverloadedException e) {
        return Optional.empty();
      }
    };
  }

  private static List<String> row(Outcome run) {
    return List.of(
        PLAIN.format(nodes(run)),
        PLAIN.format(attempts(run)),
        Unit.A_SECOND.format(run.requests().commits() * 1e9 / run.elapsed().toNanos()),
        MILLIS.format(run.send().millisAt(50)),
        MILLIS.format(run.send().millisAt(90)),
        MILLIS.format(run.send().millisAt(99)),
        MILLIS.format(run.send().millisAt(100)),
        PERCENT.format(leastShare(run)));
  }

  private static String chart(List<Outcome> runs) {
    return new Chart("Nodes", runs.stream().map(run -> PLAIN.format(nodes(run))).toList())
        .panel(
            "Send latency, ms",
            line("p99", runs, run -> run.send().millisAt(99)),
            line("p50", runs, run -> run.send().millisAt(50)))
        .panel("PUT attempts a commit", line("mean", runs, Contention::attempts))
        .svg();
  }

  private static Chart.Line line(String name, List<Outcome> runs, ToDoubleFunction<Outcome> value) {
    return new Chart.Line(name, runs.stream().map(value::applyAsDouble).toList());
  }

  private static int nodes(Outcome run) {
    return run.byNode().size();
  }

  private static double attempts(Outcome run) {
    return run.requests().attemptsACommit();
  }

  /** The commits of the node that got fewest, as a percentage of an even share. */
  private static double leastShare(Outcome run) {
    long fewest = run.byNode().stream().mapToLong(Requests::commits).min().orElseThrow();
    return 100.0 * fewest * nodes(run) / run.requests().commits();
  }
}
