package io.okuri.engine.storage;

import io.okuri.engine.value.Bytes;
import io.okuri.engine.value.ObjectId;
import java.util.Collection;
import java.util.Comparator;
import java.util.List;

/** What a read of a range gave, which is less than was asked for if the object ends sooner. */
record FetchedRange(Range range, Bytes bytes) {
  record Range(ObjectId object, int offset, int length) {
    /** Parts this close are read in one request, which costs more than the bytes between them. */
    private static final int GAP = 64 << 10;

    /**
     * What to read for a part. It takes in the neighbours that other lanes want of the same object.
     */
    static Range around(ObjectPart<?> part, Collection<ObjectPart<?>> wanted) {
      int start = part.offset();
      int end = start + part.fetchLength();
      List<ObjectPart<?>> others =
          wanted.stream()
              .filter(other -> part.isShared() && other.object().equals(part.object()))
              .sorted(Comparator.comparingInt(ObjectPart::offset))
              .toList();
      for (ObjectPart<?> other : others) {
        end =
            other.offset() <= end + GAP && other.offset() >= start
                ? Math.max(end, other.offset() + other.fetchLength())
                : end;
      }
      for (int i = others.size() - 1; i >= 0; i--) {
        ObjectPart<?> other = others.get(i);
        start =
            other.offset() + other.fetchLength() + GAP >= start
                ? Math.min(start, other.offset())
                : start;
      }
      return new Range(part.object(), start, end - start);
    }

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
