package io.okuri.spi;

import static java.util.Objects.requireNonNull;

/** An object's bytes, and the version that those same bytes have. */
public final class StoredObject implements ReadResult {
  private final byte[] body;
  private final Version version;

  /** Takes over {@code body} without copying it. */
  public StoredObject(byte[] body, Version version) {
    this.body = requireNonNull(body);
    this.version = requireNonNull(version);
  }

  /** The bytes themselves, which the caller must not change. */
  public byte[] body() {
    return body;
  }

  /** The condition for replacing exactly these bytes. */
  public Version version() {
    return version;
  }

  @Override
  public String toString() {
    return body.length + " bytes at version " + version.token();
  }
}
