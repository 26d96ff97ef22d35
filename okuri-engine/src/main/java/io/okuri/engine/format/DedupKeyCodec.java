package io.okuri.engine.format;

import io.okuri.engine.model.Bytes;
import io.okuri.engine.model.DedupEntry;
import io.okuri.engine.model.DedupRun;
import io.okuri.engine.model.DedupRunIndex;
import io.okuri.engine.model.DedupTable;
import io.okuri.engine.model.KeyDigest;
import io.okuri.engine.model.ObjectId;
import io.okuri.engine.model.TimeWindow;
import java.util.ArrayList;
import java.util.Arrays;
import java.util.List;

/** Dedup keys: as manifests hold them, and as runs do, in blocks behind a framed index. */
public final class DedupKeyCodec {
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
      int offset = blocks.bytes().length();
      int end = Math.min(first + DedupRunIndex.KEYS_A_BLOCK, keys.size());
      blocks.list(keys.subList(first, end), seen -> write(blocks, seen));
      Bytes block = blocks.bytes().slice(offset, Integer.MAX_VALUE);
      index.varint(block.length());
      index.i32(block.checksum());
    }
    Bytes frame = ObjectFrame.KEYS.wrap(index);
    ByteWriter out = new ByteWriter(frame.length() + blocks.bytes().length());
    out.raw(frame.buffer());
    out.raw(blocks.bytes().buffer());
    TimeWindow live =
        keys.stream().map(DedupEntry::live).reduce(TimeWindow.NEVER, TimeWindow::hull);
    return new Encoded(out.bytes(), keys.size(), frame.length(), live);
  }

  public static DedupRunIndex decodeIndex(String key, DedupRun run, Bytes bytes) {
    ByteReader in = ObjectFrame.KEYS.unwrap(key, bytes);
    in.require(
        ObjectFrame.checksumOf(bytes) == run.checksum(),
        "it is not the run that the manifest names");
    int[] prefixes = new int[in.count()];
    Arrays.setAll(prefixes, i -> in.i32());
    List<DedupRunIndex.Block> blocks = new ArrayList<>();
    int offset = bytes.length();
    for (int first = 0; first < prefixes.length; first += DedupRunIndex.KEYS_A_BLOCK) {
      int length = in.atMost(ExtentCodec.MAX_OBJECT_SIZE - offset);
      in.require(length > 0, "it has an empty block");
      blocks.add(new DedupRunIndex.Block(offset, length, in.i32()));
      offset += length;
    }
    in.requireEnd();
    return new DedupRunIndex(prefixes, blocks);
  }

  public static List<DedupEntry> decodeBlock(String key, DedupRunIndex.Block block, Bytes bytes) {
    ByteReader in = ByteReader.ofVerified(key, bytes, block.length(), block.checksum(), "a block");
    List<DedupEntry> keys = in.list(() -> seenKey(in));
    in.requireEnd();
    return keys;
  }

  public static List<DedupEntry> decodeAll(String key, DedupRun run, Bytes bytes) {
    return decodeIndex(key, run, bytes.slice(0, run.indexSize())).blocks().stream()
        .flatMap(b -> decodeBlock(key, b, bytes.slice(b.offset(), b.length())).stream())
        .toList();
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
    ValueCodec.write(out, run.object());
    out.varint(run.count());
    out.varint(run.size());
    out.varint(run.indexSize());
    out.i32(run.checksum());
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
