package io.okuri.engine.virtual;

/** Ends a run that cannot go on. */
public final class StuckException extends RuntimeException {
  public StuckException(String why) {
    super(why);
  }
}
