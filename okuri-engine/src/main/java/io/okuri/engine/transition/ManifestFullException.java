package io.okuri.engine.transition;

import io.okuri.OkuriException;

/** Thrown by a transition that would make the manifest too large. It is tried again later. */
public final class ManifestFullException extends OkuriException {
  ManifestFullException() {
    this("the queue's manifest is at its size limit");
  }

  ManifestFullException(String reason) {
    super(reason);
  }
}
