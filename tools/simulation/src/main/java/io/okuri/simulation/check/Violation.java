package io.okuri.simulation.check;

import static java.util.stream.Collectors.joining;

import java.util.List;

/**
 * A broken promise.
 *
 * @param evidence the calls that show it
 */
public record Violation(String promise, String what, List<String> evidence) {
  @Override
  public String toString() {
    return promise
        + ": "
        + what
        + evidence.stream().map(line -> "\n    " + line).collect(joining());
  }
}
