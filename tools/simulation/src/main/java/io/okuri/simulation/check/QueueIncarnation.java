package io.okuri.simulation.check;

import java.io.Serializable;

/** One incarnation of a queue. */
public record QueueIncarnation(String queue, long incarnation) implements Serializable {
  @Override
  public String toString() {
    return queue + "#" + incarnation;
  }
}
