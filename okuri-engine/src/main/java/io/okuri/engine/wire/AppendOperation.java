package io.okuri.engine.wire;

import io.okuri.engine.format.ByteReader;
import io.okuri.engine.format.ByteWriter;
import io.okuri.engine.format.DedupKeyCodec;
import io.okuri.engine.format.ExtentCodec;
import io.okuri.engine.format.LaneCodec;
import io.okuri.engine.format.SegmentCodec;
import io.okuri.engine.format.ValueCodec;
import io.okuri.engine.lane.Extent;
import io.okuri.engine.lane.ExtentSummary;
import io.okuri.engine.lane.KeyDigest;
import io.okuri.engine.lane.LaneKey;
import io.okuri.engine.manifest.DedupEntry;
import io.okuri.engine.transition.Append;
import io.okuri.engine.transition.ManifestDraft;
import io.okuri.engine.value.Positions;
import java.util.HashMap;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.TreeMap;

/** Sends, as they are forwarded. Small batches travel whole, and large ones by name. */
public record AppendOperation(Append append) implements Operation<Append.Result> {
  @Override
  public Append.Result apply(ManifestDraft draft) {
    return append.apply(draft);
  }

  @Override
  public long incarnation() {
    return append.incarnation();
  }

  /** A later batch may need a run of dedup keys that is damaged, or be damaged itself. */
  @Override
  public boolean mayFailHalfway() {
    return append.batches().stream()
        .skip(1)
        .anyMatch(batch -> !batch.keys().isEmpty() || batch.parts().size() > 1);
  }

  @Override
  public void write(ByteWriter out) {
    out.flag(false);
    out.list(
        append.batches(),
        batch -> {
          out.varint(batch.count());
          ExtentCodec.write(out, batch.summary(), batch.content());
          out.flag(batch.ownDelay());
          out.list(
              batch.keys(),
              keyed -> {
                out.varint(keyed.entry());
                out.uuid(keyed.id());
                out.i64(keyed.key().digest().high());
                out.i64(keyed.key().digest().low());
                out.flag(keyed.key().ofMove());
              });
          out.list(
              batch.parts().entrySet(),
              part -> {
                LaneCodec.write(out, part.getKey());
                ValueCodec.write(out, part.getValue());
              });
        });
  }

  @Override
  public void writeResult(ByteWriter out, Append.Result result) {
    out.list(
        result.accepted(),
        placement -> {
          out.varint(placement.first());
          out.list(
              new TreeMap<>(placement.firstOfGroup()).entrySet(),
              lane -> {
                out.i64(lane.getKey());
                out.varint(lane.getValue());
              });
          out.list(
              new TreeMap<>(placement.repeats()).entrySet(),
              repeat -> {
                out.varint(repeat.getKey());
                DedupKeyCodec.write(out, repeat.getValue());
              });
        });
    out.flag(result.nextNeedsUpload());
  }

  @Override
  public Append.Result readResult(ByteReader in) {
    Append.Result result = new Append.Result(in.list(() -> placement(in)), in.flag());
    in.require(
        result.accepted().size() + (result.nextNeedsUpload() ? 1 : 0) <= append.batches().size(),
        "it answers for batches that were not sent");
    return result;
  }

  static AppendOperation read(ByteReader in, long incarnation) {
    return new AppendOperation(new Append(incarnation, in.list(() -> batch(in))));
  }

  /**
   * Checked here, since a batch that breaks the manifest's invariants would fail everyone's commit.
   */
  private static Append.Batch batch(ByteReader in) {
    int count = in.atMost(Integer.MAX_VALUE);
    in.require(count > 0, "a batch is empty");
    ExtentCodec.Described described = ExtentCodec.described(in);
    ExtentSummary summary = described.summary();
    Extent.Content content = described.content();
    Extent extent = new Extent(0, count, Positions.NONE, summary, content);
    in.require(
        content.match(
            inline -> SegmentCodec.decodeIndex("a batch", extent, inline.segment()).size() == count,
            segment -> true,
            page -> false),
        "a batch is no segment of its size");
    boolean ownDelay = in.flag();
    List<Append.Keyed> keys =
        in.list(
            () ->
                new Append.Keyed(
                    in.atMost(count - 1),
                    in.uuid(),
                    new Append.Key(new KeyDigest(in.i64(), in.i64()), in.flag())));
    in.require(
        keys.stream().map(Append.Keyed::entry).distinct().count() == keys.size(),
        "a message has two keys");
    return new Append.Batch(count, summary, content, ownDelay, keys, parts(in, count));
  }

  private static Map<LaneKey, Positions> parts(ByteReader in, int count) {
    Map<LaneKey, Positions> parts =
        in.entries(new LinkedHashMap<>(), () -> LaneCodec.key(in), () -> ValueCodec.positions(in));
    in.require(
        Positions.union(parts.values()).equals(Positions.range(0, count))
            && parts.values().stream().mapToLong(Positions::size).sum() == count,
        "a batch's parts are not its messages");
    return parts;
  }

  private static Append.Placement placement(ByteReader in) {
    long first = in.varint();
    Map<Long, Long> firstOfGroup = in.entries(new HashMap<>(), in::i64, in::varint);
    Map<Integer, DedupEntry> repeats =
        in.entries(
            new HashMap<>(), () -> in.atMost(Integer.MAX_VALUE), () -> DedupKeyCodec.seenKey(in));
    return new Append.Placement(first, firstOfGroup, repeats);
  }
}
