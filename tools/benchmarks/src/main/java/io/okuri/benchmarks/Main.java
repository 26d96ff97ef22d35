package io.okuri.benchmarks;

import static java.nio.charset.StandardCharsets.UTF_8;

import java.io.PrintStream;
import java.nio.file.Path;
import java.time.Duration;
import java.util.ArrayList;
import java.util.List;
import java.util.Map;

/** What {@code scripts/benchmark} runs, in the project's root. */
public final class Main {
  private static final String PRINT_ONLY = "--print-only";

  private Main() {}

  /** Exits with 1 if a benchmark failed, and 2 for wrong usage. A missed target is no failure. */
  public static void main(String[] args) {
    System.exit(run(List.of(args), Path.of(""), new PrintStream(System.out, true, UTF_8)));
  }

  static int run(List<String> args, Path root, PrintStream out) {
    Map<String, Benchmark> all = Suite.all(root);
    List<String> names = new ArrayList<>(args);
    boolean publish = !names.remove(PRINT_ONLY);
    if (!all.keySet().containsAll(names)) {
      out.println("Usage: scripts/benchmark [" + PRINT_ONLY + "] [NAME...]");
      out.println("Names: " + String.join(" ", all.keySet()));
      return names.contains("--help") ? 0 : 2;
    }
    Page page = new Page(root.resolve("docs/performance.md"));
    String machine = Machine.describe();
    out.println(machine);
    List<String> missed = new ArrayList<>();
    List<String> failed = new ArrayList<>();
    all.forEach(
        (name, benchmark) -> {
          if (!names.isEmpty() && !names.contains(name)) {
            return;
          }
          out.println("\n## " + name + "\n");
          long start = System.nanoTime();
          try {
            Report report = benchmark.run(RunSize.FULL);
            long seconds = Duration.ofNanos(System.nanoTime() - start).toSeconds();
            out.println(report.withTargets() + "\n\nTook " + seconds + " s.");
            if (report.figures().stream().anyMatch(Measurement::missed)) {
              missed.add(name);
            }
            if (publish) {
              page.publish(name, report);
              page.replace("machine", machine);
            }
          } catch (Exception e) {
            e.printStackTrace(out);
            failed.add(name);
          }
        });
    out.println("\nMissed a target: " + missed + ". Failed: " + failed + ".");
    return failed.isEmpty() ? 0 : 1;
  }
}
