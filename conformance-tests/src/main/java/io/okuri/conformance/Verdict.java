package io.okuri.conformance;

import java.util.ArrayList;
import java.util.List;

/**
 * What became of one rule.
 *
 * @param notes what was unusual, and does no harm to a queue
 */
public record Verdict(Rule rule, Outcome outcome, List<String> notes) {
  /** Copies the list. */
  public Verdict {
    notes = List.copyOf(notes);
  }

  /** Whether the rule was run, and kept. */
  public boolean passed() {
    return outcome instanceof Outcome.Passed;
  }

  /** The whole verdict, for a person to read: one line, and more for notes or a failure. */
  @Override
  public String toString() {
    List<String> lines = new ArrayList<>();
    if (outcome instanceof Outcome.Failed failed) {
      lines.add("FAILED   " + rule);
      lines.add("matters:  " + rule.reason());
      lines.add("expected: " + failed.expected());
      lines.add("seen:     " + failed.seen());
      failed.requests().forEach(request -> lines.add("  " + request));
    } else if (outcome instanceof Outcome.NotRun notRun) {
      lines.add("NOT RUN  " + rule);
      lines.add("cause: " + notRun.cause());
    } else {
      lines.add("ok       " + rule);
    }
    notes.forEach(note -> lines.add("note: " + note));
    return String.join("\n         ", lines);
  }
}
