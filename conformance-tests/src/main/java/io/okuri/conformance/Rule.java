package io.okuri.conformance;

/**
 * One thing that a store must do.
 *
 * @param number from 1. A rule keeps its number in every release
 * @param statement what must hold
 * @param reason what would happen to a queue if it did not
 */
public record Rule(int number, String statement, String reason) {
  @Override
  public String toString() {
    return "rule " + number + ": " + statement;
  }
}
