package io.okuri.engine.jobstate;

import io.okuri.engine.value.Bytes;
import io.okuri.engine.value.ObjectId;

/** What a job gave: the bytes themselves, or where they are. */
public sealed interface JobResult {
  /** About what it adds to its record. */
  int bytes();

  /** A result that is inside its record. */
  record Inline(Bytes value) implements JobResult {
    @Override
    public int bytes() {
      return value.length();
    }
  }

  /** A part of an upload, which the results of one batch of acks share. */
  record Uploaded(ObjectId object, int offset, int length, int checksum) implements JobResult {
    @Override
    public int bytes() {
      return 32;
    }
  }
}
