package io.okuri.engine.format;

import io.okuri.engine.model.Bytes;
import io.okuri.engine.model.Digest;
import io.okuri.engine.model.KeyIndex;
import io.okuri.engine.model.KeyRun;
import io.okuri.engine.model.ObjectId;
import io.okuri.engine.model.SeenKey;
import io.okuri.engine.model.SeenKeys;
import io.okuri.engine.model.Window;
import java.util.ArrayList;
import java.util.Arrays;
import java.util.List;

/** Dedup keys: as manifests hold them, and as runs do, in blocks behind a framed index. */
public final class KeyRunCodec {
  private static final int USUAL_KEY_SIZE = 48;

  private KeyRunCodec() {}

  /** A run that has been encoded and has no place yet. */
  public record Encoded(Bytes bytes, int count, int indexSize, Window live) {
    public KeyRun storedAs(ObjectId object) {
      int checksum = Frame.checksumOf(bytes.slice(0, indexSize));
      return new KeyRun(object, count, bytes.length(), indexSize, checksum, live);
    }
  }

  /** Encodes keys that are in order of digest. */
  public static Encoded encode(List<SeenKey> keys) {
    Out index = new Out(5 * keys.size() + 16);
    Out blocks = new Out(USUAL_KEY_SIZE * keys.size());
    index.list(keys, seen -> index.i32(seen.key().prefix()));
    for (int first = 0; first < keys.size(); first += KeyIndex.KEYS_A_BLOCK) {
      int offset = blocks.bytes().length();
      int end = Math.min(first + KeyIndex.KEYS_A_BLOCK, keys.size());
      blocks.list(keys.subList(first, end), seen -> write(blocks, seen));
      Bytes block = blocks.bytes().slice(offset, Integer.MAX_VALUE);
      index.varint(block.length());
      index.i32(block.checksum());
    }
    Bytes frame = Frame.KEYS.wrap(index);
    Out out = new Out(frame.length() + blocks.bytes().length());
    out.raw(frame.buffer());
    out.raw(blocks.bytes().buffer());
    Window live = keys.stream().map(SeenKey::live).reduce(Window.NEVER, Window::hull);
    return new Encoded(out.bytes(), keys.size(), frame.length(), live);
  }

  public static KeyIndex decodeIndex(String key, KeyRun run, Bytes bytes) {
    In in = Frame.KEYS.unwrap(key, bytes);
    in.require(
        Frame.checksumOf(bytes) == run.checksum(), "it is not the run that the manifest names");
    int[] prefixes = new int[in.count()];
    Arrays.setAll(prefixes, i -> in.i32());
    List<KeyIndex.Block> blocks = new ArrayList<>();
    int offset = bytes.length();
    for (int first = 0; first < prefixes.length; first += KeyIndex.KEYS_A_BLOCK) {
      int length = in.atMost(ExtentCodec.MAX_OBJECT_SIZE - offset);
      in.require(length > 0, "it has an empty block");
      blocks.add(new KeyIndex.Block(offset, length, in.i32()));
      offset += length;
    }
    in.requireEnd();
    return new KeyIndex(prefixes, blocks);
  }

  public static List<SeenKey> decodeBlock(String key, KeyIndex.Block block, Bytes bytes) {
    In in = new In(key, bytes);
    in.require(bytes.length() == block.length(), "it is truncated");
    in.require(bytes.checksum() == block.checksum(), "a block's checksum does not match");
    List<SeenKey> keys = in.list(() -> seenKey(in));
    in.requireEnd();
    return keys;
  }

  public static List<SeenKey> decodeAll(String key, KeyRun run, Bytes bytes) {
    return decodeIndex(key, run, bytes.slice(0, run.indexSize())).blocks().stream()
        .flatMap(b -> decodeBlock(key, b, bytes.slice(b.offset(), b.length())).stream())
        .toList();
  }

  static void write(Out out, SeenKeys keys) {
    out.list(keys.recent(), seen -> write(out, seen));
    out.list(keys.runs(), run -> write(out, run));
  }

  static SeenKeys read(In in) {
    return new SeenKeys(in.list(() -> seenKey(in)), in.list(() -> run(in)));
  }

  private static void write(Out out, SeenKey seen) {
    out.i64(seen.key().high());
    out.i64(seen.key().low());
    out.uuid(seen.id());
    out.varint(seen.position());
    Values.write(out, seen.live());
  }

  private static void write(Out out, KeyRun run) {
    Values.write(out, run.object());
    out.varint(run.count());
    out.varint(run.size());
    out.varint(run.indexSize());
    out.i32(run.checksum());
    Values.write(out, run.live());
  }

  private static SeenKey seenKey(In in) {
    return new SeenKey(new Digest(in.i64(), in.i64()), in.uuid(), in.varint(), Values.window(in));
  }

  private static KeyRun run(In in) {
    return new KeyRun(
        Values.objectId(in, ObjectId.Kind.KEYS),
        ExtentCodec.size(in),
        ExtentCodec.size(in),
        ExtentCodec.size(in),
        in.i32(),
        Values.window(in));
  }
}
