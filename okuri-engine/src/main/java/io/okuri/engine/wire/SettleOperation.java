package io.okuri.engine.wire;

import io.okuri.Settlement;
import io.okuri.engine.format.ByteReader;
import io.okuri.engine.format.ByteWriter;
import io.okuri.engine.format.JobRecordCodec;
import io.okuri.engine.format.ValueCodec;
import io.okuri.engine.hold.ClaimedPosition;
import io.okuri.engine.hold.DecodedReceipt;
import io.okuri.engine.jobstate.JobResult;
import io.okuri.engine.transition.ManifestDraft;
import io.okuri.engine.transition.Settle;
import io.okuri.engine.value.Positions;
import java.time.Duration;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.stream.LongStream;

/** A settlement, as it is forwarded. */
public record SettleOperation(Settle settle) implements Operation<List<Settlement>> {
  private enum Tag {
    ACK,
    NACK,
    DEAD_LETTER,
    RELEASE,
    EXTEND
  }

  @Override
  public List<Settlement> apply(ManifestDraft draft) {
    return settle.apply(draft);
  }

  @Override
  public long incarnation() {
    return settle.incarnation();
  }

  /** Any verdict but an ack may find the manifest full when it has begun. */
  @Override
  public boolean mayFailHalfway() {
    return !(settle.verdict() instanceof Settle.Ack) && settle.receipts().size() > 1;
  }

  @Override
  public void write(ByteWriter out) {
    out.flag(true);
    out.list(
        settle.receipts(),
        receipt -> {
          out.varint(receipt.token());
          out.varint(receipt.position());
        });
    Settle.Verdict verdict = settle.verdict();
    if (verdict instanceof Settle.Ack ack) {
      write(out, Tag.ACK, Duration.ZERO, "");
      out.list(
          ack.results().entrySet(),
          result -> {
            out.varint(result.getKey().token());
            out.varint(result.getKey().position());
            JobRecordCodec.write(out, result.getValue());
          });
      out.flag(ack.resultsLeftOut());
    } else if (verdict instanceof Settle.Nack nack) {
      write(out, Tag.NACK, nack.delay(), nack.error());
    } else if (verdict instanceof Settle.DeadLetterNow dead) {
      write(out, Tag.DEAD_LETTER, Duration.ZERO, dead.error());
    } else if (verdict instanceof Settle.Release release) {
      write(out, Tag.RELEASE, release.delay(), "");
    } else {
      write(out, Tag.EXTEND, ((Settle.Extend) verdict).visibility(), "");
    }
  }

  @Override
  public void writeResult(ByteWriter out, List<Settlement> results) {
    ValueCodec.write(
        out,
        Positions.of(
            LongStream.range(0, results.size())
                .filter(i -> results.get((int) i) == Settlement.STALE)));
  }

  @Override
  public List<Settlement> readResult(ByteReader in) {
    Positions stale = ValueCodec.positions(in);
    return LongStream.range(0, settle.receipts().size())
        .mapToObj(i -> stale.contains(i) ? Settlement.STALE : Settlement.APPLIED)
        .toList();
  }

  /** The forward as a whole names the shard and the lineage, so its receipts do not. */
  static SettleOperation read(ByteReader in, long incarnation) {
    List<DecodedReceipt> receipts =
        in.list(() -> new DecodedReceipt(0, 0, in.varint(), in.varint()));
    Tag tag = in.choice(List.of(Tag.values()));
    Duration time = ClaimCodec.duration(in);
    String error = in.text();
    Settle.Verdict verdict =
        switch (tag) {
          case ACK -> new Settle.Ack(results(in), in.flag());
          case NACK -> new Settle.Nack(time, error);
          case DEAD_LETTER -> new Settle.DeadLetterNow(error);
          case RELEASE -> new Settle.Release(time);
          case EXTEND -> new Settle.Extend(time);
        };
    return new SettleOperation(new Settle(incarnation, receipts, verdict));
  }

  private static void write(ByteWriter out, Tag tag, Duration time, String error) {
    out.choice(tag, List.of(Tag.values()));
    out.duration(time);
    out.text(error);
  }

  private static Map<ClaimedPosition, JobResult> results(ByteReader in) {
    return in.entries(
        new LinkedHashMap<>(),
        () -> new ClaimedPosition(in.varint(), in.varint()),
        () -> JobRecordCodec.result(in));
  }
}
