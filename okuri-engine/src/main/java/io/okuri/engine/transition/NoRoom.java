package io.okuri.engine.transition;

import io.okuri.OkuriException;

/** Thrown by a transition that would make the manifest too large. It is tried again later. */
public final class NoRoom extends OkuriException {
  NoRoom() {
    this("the queue's manifest is at its size limit");
  }

  NoRoom(String reason) {
    super(reason);
  }
}
