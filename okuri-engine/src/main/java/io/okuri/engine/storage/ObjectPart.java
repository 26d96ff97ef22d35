package io.okuri.engine.storage;

import io.okuri.engine.format.ByteReader;
import io.okuri.engine.format.ExtentCodec;
import io.okuri.engine.format.RunCodec;
import io.okuri.engine.format.SegmentCodec;
import io.okuri.engine.jobstate.JobResult;
import io.okuri.engine.lane.Extent;
import io.okuri.engine.lane.IndexEntry;
import io.okuri.engine.value.Bytes;
import io.okuri.engine.value.IndexedRun;
import io.okuri.engine.value.ObjectId;
import java.util.List;
import java.util.OptionalInt;

/** A range of an immutable object, and what it decodes to. Equal parts give equal values. */
sealed interface ObjectPart<T> {
  /** A request costs the same whatever its size, so a small object is read whole. */
  int SMALL_OBJECT = 256 << 10;

  /** Receivers go through a segment in order, so the records that follow are wanted next. */
  int READ_AHEAD = 1 << 20;

  ObjectId object();

  default int offset() {
    return 0;
  }

  int length();

  /** How much to read from {@link #offset}, if this part has to be fetched. */
  default int fetchLength() {
    return length();
  }

  /** Whether other lanes read other parts of its object. */
  default boolean isShared() {
    return false;
  }

  T decode(String key, Bytes bytes);

  /** Roughly the memory that the decoded value takes, or zero if it is not worth caching. */
  default long weight() {
    return 256 + 8L * length();
  }

  record Page(Extent.Page page) implements ObjectPart<List<Extent>> {
    @Override
    public ObjectId object() {
      return page.object();
    }

    @Override
    public int offset() {
      return page.offset().orElse(0);
    }

    @Override
    public int length() {
      return page.size();
    }

    @Override
    public boolean isShared() {
      return page.offset().isPresent();
    }

    @Override
    public List<Extent> decode(String key, Bytes bytes) {
      return ExtentCodec.decodePage(key, page, bytes);
    }
  }

  record Index(Extent extent, Extent.Segment segment) implements ObjectPart<List<IndexEntry>> {
    @Override
    public ObjectId object() {
      return segment.object();
    }

    @Override
    public int length() {
      return segment.indexSize();
    }

    @Override
    public int fetchLength() {
      return segment.size() <= SMALL_OBJECT ? segment.size() : length();
    }

    @Override
    public List<IndexEntry> decode(String key, Bytes bytes) {
      return SegmentCodec.decodeIndex(key, extent, bytes);
    }

    @Override
    public boolean isShared() {
      return segment.shared();
    }

    /** Only its own share of the entries is kept. */
    @Override
    public long weight() {
      long entries = extent.end() - extent.first();
      return 256 + 8L * length() * entries / (entries + (isShared() ? extent.omitted().size() : 0));
    }
  }

  record RunIndex<I>(RunCodec<I, ?> codec, IndexedRun run, @Override long weight)
      implements ObjectPart<I> {
    @Override
    public ObjectId object() {
      return run.object();
    }

    @Override
    public int length() {
      return run.indexSize();
    }

    @Override
    public int fetchLength() {
      return run.size() <= SMALL_OBJECT ? run.size() : length();
    }

    @Override
    public I decode(String key, Bytes bytes) {
      return codec.decodeIndex(key, run, bytes);
    }
  }

  record RunBlock<E>(
      RunCodec<?, E> codec, ObjectId object, IndexedRun.Block block, @Override long weight)
      implements ObjectPart<List<E>> {
    @Override
    public int offset() {
      return block.offset();
    }

    @Override
    public int length() {
      return block.length();
    }

    @Override
    public List<E> decode(String key, Bytes bytes) {
      // A copy, or the cached entries would keep all that was read with them.
      return codec.decodeBlock(key, block, Bytes.wrap(bytes.shared()));
    }
  }

  record WholeRun<E>(RunCodec<?, E> codec, IndexedRun run) implements ObjectPart<List<E>> {
    @Override
    public ObjectId object() {
      return run.object();
    }

    @Override
    public int length() {
      return run.size();
    }

    @Override
    public List<E> decode(String key, Bytes bytes) {
      return codec.decodeAll(key, run, bytes);
    }

    @Override
    public long weight() {
      return 0;
    }
  }

  record Result(JobResult.Uploaded result) implements ObjectPart<Bytes> {
    @Override
    public ObjectId object() {
      return result.object();
    }

    @Override
    public int offset() {
      return result.offset();
    }

    @Override
    public int length() {
      return result.length();
    }

    @Override
    public Bytes decode(String key, Bytes bytes) {
      return ByteReader.ofVerified(key, bytes, length(), result.checksum(), "a result").rest();
    }

    @Override
    public long weight() {
      return 0;
    }
  }

  /** In a shared segment, {@code shareEnd} is where its lane's records end. */
  record Records(ObjectId object, @Override int offset, int length, OptionalInt shareEnd)
      implements ObjectPart<Bytes> {
    @Override
    public boolean isShared() {
      return shareEnd.isPresent();
    }

    @Override
    public int fetchLength() {
      long ahead =
          Math.min(Math.min(READ_AHEAD, 64L * length), shareEnd.orElse(Integer.MAX_VALUE) - offset);
      return (int) Math.max(length, ahead);
    }

    @Override
    public Bytes decode(String key, Bytes bytes) {
      // Let go of what was read ahead, which is for the cache alone to keep.
      return Bytes.wrap(bytes.shared());
    }

    @Override
    public long weight() {
      return 0;
    }
  }
}
