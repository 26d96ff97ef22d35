package io.okuri.spi;

/** What a conditional read found: a {@link StoredObject} if the key has changed. */
public sealed interface ReadResult permits StoredObject, ReadResult.Unchanged, ReadResult.Absent {
  /** The key still has the version that the caller knew. */
  record Unchanged() implements ReadResult {}

  /** There is no such key. */
  record Absent() implements ReadResult {}
}
