package io.okuri.simulation;

import io.okuri.simulation.world.Simulation;
import java.io.PrintStream;
import java.util.List;
import java.util.Optional;

/** What {@code scripts/simulate} runs. */
public final class Simulate {
  private static final String USAGE =
      """
      usage: scripts/simulate FIRST_SEED COUNT [--trace]
      Both are whole numbers, and COUNT is 1 or more. --trace prints every request, fault and call.
      """;

  private Simulate() {}

  /** Exits with 0 if all passed, with 1 if not, and with 2 for bad arguments. */
  public static void main(String[] args) {
    System.exit(run(List.of(args), System.out, System.err));
  }

  static int run(List<String> args, PrintStream out, PrintStream err) {
    if (!String.join(" ", args).matches("[0-9]{1,18} [1-9][0-9]{0,17}( --trace)?")
        || args.size() < 2) {
      err.print(USAGE);
      return 2;
    }
    long first = Long.parseLong(args.get(0));
    long count = Long.parseLong(args.get(1));
    Campaign campaign =
        args.size() == 2 ? Campaign.of(first, count, out) : traced(first, count, out);
    campaign.summarise(out);
    return campaign.passed() ? 0 : 1;
  }

  private static Campaign traced(long first, long count, PrintStream out) {
    Campaign campaign = new Campaign();
    for (long seed = first; seed < first + count; seed++) {
      campaign.add(Simulation.run(seed, Optional.of(out::println)), out);
    }
    return campaign;
  }
}
