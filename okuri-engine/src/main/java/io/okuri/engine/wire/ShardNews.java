package io.okuri.engine.wire;

import io.okuri.engine.format.ByteReader;
import io.okuri.engine.format.ByteWriter;
import io.okuri.engine.format.ValueCodec;
import io.okuri.engine.hold.CancelMarks;
import io.okuri.engine.manifest.ManifestState;

/**
 * What a node that no longer reads a shard's manifest must still hear of it.
 *
 * @param revision as in {@link QueueDefinition}
 */
public record ShardNews(long epoch, long revision, long nextToken, CancelMarks cancelled) {
  public static ShardNews of(ManifestState state) {
    return new ShardNews(
        state.epoch(), state.definition().revision(), state.nextToken(), state.jobs().cancelled());
  }

  /** Whether a node that knows only this state would upload or work by outdated rules. */
  public boolean outdates(ManifestState known) {
    return epoch > known.epoch() || revision > known.definition().revision();
  }

  void write(ByteWriter out) {
    out.varint(epoch);
    out.varint(revision);
    out.varint(nextToken);
    ValueCodec.write(out, cancelled.byToken());
  }

  static ShardNews read(ByteReader in) {
    return new ShardNews(
        in.varint(), in.varint(), in.varint(), new CancelMarks(ValueCodec.positionsByNumber(in)));
  }
}
