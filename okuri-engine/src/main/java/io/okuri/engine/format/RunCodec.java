package io.okuri.engine.format;

import io.okuri.engine.value.Bytes;
import io.okuri.engine.value.IndexedRun;
import java.util.List;
import java.util.function.BiFunction;
import java.util.function.Consumer;
import java.util.function.Function;
import java.util.function.Supplier;

/**
 * The layout of one kind of {@link IndexedRun}: a framed index, and then the blocks back to back.
 *
 * @param <I> its index
 * @param <E> an entry
 */
public final class RunCodec<I, E> {
  private final ObjectFrame frame;
  private final BiFunction<ByteReader, Supplier<IndexedRun.Block>, I> readIndex;
  private final Function<I, List<IndexedRun.Block>> blocksOf;
  private final Function<ByteReader, List<E>> readBlock;

  /** {@code readIndex} is given what reads the next block's length and checksum. */
  RunCodec(
      ObjectFrame frame,
      BiFunction<ByteReader, Supplier<IndexedRun.Block>, I> readIndex,
      Function<I, List<IndexedRun.Block>> blocksOf,
      Function<ByteReader, List<E>> readBlock) {
    this.frame = frame;
    this.readIndex = readIndex;
    this.blocksOf = blocksOf;
    this.readBlock = readBlock;
  }

  public I decodeIndex(String key, IndexedRun run, Bytes bytes) {
    ByteReader in = frame.unwrap(key, bytes);
    in.require(
        ObjectFrame.checksumOf(bytes) == run.checksum(),
        "it is not the run that the manifest names");
    int[] end = {bytes.length()};
    I index =
        readIndex.apply(
            in,
            () -> {
              int offset = end[0];
              int length = in.atMost(ExtentCodec.MAX_OBJECT_SIZE - offset);
              in.require(length > 0, "it has an empty block");
              end[0] += length;
              return new IndexedRun.Block(offset, length, in.i32());
            });
    in.requireEnd();
    return index;
  }

  public List<E> decodeBlock(String key, IndexedRun.Block block, Bytes bytes) {
    ByteReader in = ByteReader.ofVerified(key, bytes, block.length(), block.checksum(), "a block");
    List<E> entries = readBlock.apply(in);
    in.requireEnd();
    return entries;
  }

  public List<E> decodeAll(String key, IndexedRun run, Bytes bytes) {
    return blocksOf.apply(decodeIndex(key, run, bytes.slice(0, run.indexSize()))).stream()
        .flatMap(
            block -> decodeBlock(key, block, bytes.slice(block.offset(), block.length())).stream())
        .toList();
  }

  /** Adds a block to {@code blocks}, and its length and checksum to {@code index}. */
  static void writeBlock(ByteWriter index, ByteWriter blocks, Consumer<ByteWriter> entries) {
    int offset = blocks.bytes().length();
    entries.accept(blocks);
    Bytes block = blocks.bytes().slice(offset, Integer.MAX_VALUE);
    index.varint(block.length());
    index.i32(block.checksum());
  }

  static Bytes join(Bytes framedIndex, ByteWriter blocks) {
    ByteWriter out = new ByteWriter(framedIndex.length() + blocks.bytes().length());
    out.raw(framedIndex.buffer());
    out.raw(blocks.bytes().buffer());
    return out.bytes();
  }

  /** Writes what the manifest says of any run. */
  static void writeReference(ByteWriter out, IndexedRun run) {
    ValueCodec.write(out, run.object());
    out.varint(run.count());
    out.varint(run.size());
    out.varint(run.indexSize());
    out.i32(run.checksum());
  }
}
