package io.okuri.conformance;

/**
 * One thing that a store must do.
 *
 * @param number from 1. A rule keeps its number in every release
 * @param statement what must hold
 * @param reason what would happen to a queue if it did not
 * @param required whether a certificate needs it to have been run. An optional rule needs a kind of
 *     client that not everyone can supply, and must be kept whenever there is one
 */
public record Rule(int number, String statement, String reason, boolean required) {
  @Override
  public String toString() {
    return "rule " + number + ": " + statement;
  }
}
