package io.okuri.cli.send;

import static java.util.stream.Collectors.joining;

import io.okuri.cli.console.HumanText;
import java.util.HashMap;
import java.util.HashSet;
import java.util.LinkedHashSet;
import java.util.Map;
import java.util.Optional;
import java.util.Set;

/**
 * Finds the FIFO groups in which a message may have been stored after one that was not. It is told
 * the outcome of each send, in input order.
 */
final class FifoGapDetector {
  private static final int GROUPS_SHOWN = 10;

  private final Set<String> failed = new HashSet<>();
  private final Map<String, Throwable> inDoubt = new HashMap<>();
  private final Set<String> gapped = new LinkedHashSet<>();

  void failed(String group) {
    failed.add(group);
  }

  void stored(String group) {
    if (failed.contains(group) || inDoubt.containsKey(group)) {
      gapped.add(group);
    }
  }

  /** Sends with the same {@code cause} were in one commit, which keeps them in order. */
  void unknown(String group, Throwable cause) {
    if (failed.contains(group) || !inDoubt.computeIfAbsent(group, g -> cause).equals(cause)) {
      gapped.add(group);
    }
  }

  /** A sentence that names the groups, if there are any. */
  Optional<String> describe() {
    if (gapped.isEmpty()) {
      return Optional.empty();
    }
    return Optional.of(
        "There may be a gap in %s (%s%s), where a later message got past one that failed"
            .formatted(
                HumanText.count(gapped.size(), "group"),
                gapped.stream().limit(GROUPS_SHOWN).map(g -> "'" + g + "'").collect(joining(", ")),
                gapped.size() > GROUPS_SHOWN ? ", ..." : ""));
  }
}
