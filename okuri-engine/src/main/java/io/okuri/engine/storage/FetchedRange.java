package io.okuri.engine.storage;

import io.okuri.engine.model.Bytes;
import io.okuri.engine.model.ObjectId;

/** What a read of a range gave, which is less than was asked for if the object ends sooner. */
record FetchedRange(Range range, Bytes bytes) {
  record Range(ObjectId object, int offset, int length) {
    boolean covers(ObjectPart<?> part) {
      return object.equals(part.object())
          && offset <= part.offset()
          && part.offset() + part.length() <= offset + length;
    }
  }

  Bytes of(ObjectPart<?> part) {
    return bytes.slice(part.offset() - range.offset(), part.length());
  }
}
