package io.okuri.benchmarks.failover;

/** What is done to a coordinator, by the name that {@code kill -s} knows. */
public enum Signal {
  KILL,
  STOP,
  TERM
}
