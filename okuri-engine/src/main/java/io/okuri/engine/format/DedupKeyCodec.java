package io.okuri.engine.format;

import io.okuri.engine.lane.KeyDigest;
import io.okuri.engine.manifest.DedupEntry;
import io.okuri.engine.manifest.DedupRun;
import io.okuri.engine.manifest.DedupRunIndex;
import io.okuri.engine.manifest.DedupTable;
import io.okuri.engine.value.Bytes;
import io.okuri.engine.value.IndexedRun;
import io.okuri.engine.value.ObjectId;
import io.okuri.engine.value.TimeWindow;
import java.util.ArrayList;
import java.util.Arrays;
import java.util.List;
import java.util.function.Supplier;

/** Dedup keys: as manifests hold them, and as runs do, in blocks behind a framed index. */
public final class DedupKeyCodec {
  public static final RunCodec<DedupRunIndex, DedupEntry> RUNS =
      new RunCodec<>(
          ObjectFrame.KEYS,
          DedupKeyCodec::index,
          DedupRunIndex::blocks,
          in -> in.list(() -> seenKey(in)));

  private static final int USUAL_KEY_SIZE = 48;

  private DedupKeyCodec() {}

  /** A run that has been encoded and has no place yet. */
  public record Encoded(Bytes bytes, int count, int indexSize, TimeWindow live) {
    public DedupRun storedAs(ObjectId object) {
      int checksum = ObjectFrame.checksumOf(bytes.slice(0, indexSize));
      return new DedupRun(object, count, bytes.length(), indexSize, checksum, live);
    }
  }

  /** Encodes keys that are in order of digest. */
  public static Encoded encode(List<DedupEntry> keys) {
    ByteWriter index = new ByteWriter(5 * keys.size() + 16);
    ByteWriter blocks = new ByteWriter(USUAL_KEY_SIZE * keys.size());
    index.list(keys, seen -> index.i32(seen.key().prefix()));
    for (int first = 0; first < keys.size(); first += DedupRunIndex.KEYS_A_BLOCK) {
      List<DedupEntry> some =
          keys.subList(first, Math.min(first + DedupRunIndex.KEYS_A_BLOCK, keys.size()));
      RunCodec.writeBlock(index, blocks, out -> out.list(some, seen -> write(out, seen)));
    }
    Bytes frame = ObjectFrame.KEYS.wrap(index);
    TimeWindow live =
        keys.stream().map(DedupEntry::live).reduce(TimeWindow.NEVER, TimeWindow::hull);
    return new Encoded(RunCodec.join(frame, blocks), keys.size(), frame.length(), live);
  }

  private static DedupRunIndex index(ByteReader in, Supplier<IndexedRun.Block> nextBlock) {
    int[] prefixes = new int[in.count()];
    Arrays.setAll(prefixes, i -> in.i32());
    List<IndexedRun.Block> blocks = new ArrayList<>();
    for (int first = 0; first < prefixes.length; first += DedupRunIndex.KEYS_A_BLOCK) {
      blocks.add(nextBlock.get());
    }
    return new DedupRunIndex(prefixes, blocks);
  }

  static void write(ByteWriter out, DedupTable keys) {
    out.list(keys.recent(), seen -> write(out, seen));
    out.list(keys.runs(), run -> write(out, run));
  }

  static DedupTable read(ByteReader in) {
    return new DedupTable(in.list(() -> seenKey(in)), in.list(() -> run(in)));
  }

  public static void write(ByteWriter out, DedupEntry seen) {
    out.i64(seen.key().high());
    out.i64(seen.key().low());
    out.uuid(seen.id());
    out.varint(seen.position());
    ValueCodec.write(out, seen.live());
  }

  private static void write(ByteWriter out, DedupRun run) {
    RunCodec.writeReference(out, run);
    ValueCodec.write(out, run.live());
  }

  public static DedupEntry seenKey(ByteReader in) {
    return new DedupEntry(
        new KeyDigest(in.i64(), in.i64()), in.uuid(), in.varint(), ValueCodec.window(in));
  }

  private static DedupRun run(ByteReader in) {
    return new DedupRun(
        ValueCodec.objectId(in, ObjectId.Kind.KEYS),
        ExtentCodec.size(in),
        ExtentCodec.size(in),
        ExtentCodec.size(in),
        in.i32(),
        ValueCodec.window(in));
  }
}
