package io.okuri.cli.receive;

import io.okuri.cli.console.CommandFailure;
import org.jspecify.annotations.Nullable;
import picocli.CommandLine.Option;

/** The options that say how many messages to print. */
final class LimitOptions {
  @Option(names = "--max", paramLabel = "N", description = "Print up to N messages. Default: 1.")
  @Nullable Long max;

  @Option(names = "--all", description = "Print messages until there are no more.")
  boolean all;

  long messages() {
    if (max == null) {
      return all ? Long.MAX_VALUE : 1;
    }
    if (all) {
      throw CommandFailure.usage("--max and --all contradict each other. Pass one of them");
    }
    if (max < 1) {
      throw CommandFailure.usage("--max must be 1 or more, not " + max);
    }
    return max;
  }
}
