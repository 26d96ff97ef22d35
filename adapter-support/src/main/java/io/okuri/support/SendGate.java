package io.okuri.support;

import java.util.concurrent.CancellationException;
import java.util.concurrent.atomic.AtomicReference;

/**
 * Settles a race between a request that is waiting for its token and a caller who gives up on it.
 * If the caller wins the request is never sent, so a write has certainly not landed.
 */
public final class SendGate {
  private enum State {
    WAITING,
    PASSED,
    SHUT
  }

  private final AtomicReference<State> state = new AtomicReference<>(State.WAITING);

  /**
   * Lets a signed request out.
   *
   * @throws CancellationException if the caller has given up
   */
  public void pass() {
    if (state.compareAndExchange(State.WAITING, State.PASSED) == State.SHUT) {
      throw new CancellationException("the caller has given up");
    }
  }

  /** Keeps the request from ever being sent. False if it is too late for that. */
  public boolean shut() {
    return state.compareAndExchange(State.WAITING, State.SHUT) != State.PASSED;
  }
}
