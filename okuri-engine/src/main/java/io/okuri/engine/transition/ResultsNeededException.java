package io.okuri.engine.transition;

import io.okuri.OkuriException;

/** Thrown by an ack whose results were left out, or whose upload's epoch has passed. */
public final class ResultsNeededException extends OkuriException {
  ResultsNeededException() {
    super("the results of some jobs could not be stored in time, so they were not acked");
  }
}
