package io.okuri.engine.wire;

import static io.okuri.engine.value.Comparables.min;

import io.okuri.ReceiveOptions;
import io.okuri.engine.format.ByteReader;
import io.okuri.engine.format.ByteWriter;
import io.okuri.engine.format.HoldCodec;
import io.okuri.engine.format.ValueCodec;
import io.okuri.engine.hold.Hold;
import io.okuri.engine.transition.ClaimGrant;
import io.okuri.engine.transition.ClaimRequest;
import io.okuri.engine.value.Formats;
import io.okuri.engine.value.Positions;
import java.time.Duration;
import java.util.Map;
import java.util.OptionalLong;

/** What a receiver asks of its coordinator, and what it is granted. */
final class ClaimCodec {
  /** Longer than any setting, and still far from overflowing as nanoseconds. */
  private static final Duration LONGEST = Duration.ofDays(50 * 365);

  private ClaimCodec() {}

  static Duration duration(ByteReader in) {
    return min(in.duration(), LONGEST);
  }

  static void write(ByteWriter out, ClaimRequest request) {
    out.varint(request.max());
    out.varint(request.perGroup());
    out.varint(Math.min(request.maxBytes(), Integer.MAX_VALUE));
    out.optional(request.visibility(), out::duration);
    out.flag(request.sqsRules());
    out.optional(
        request.worker(),
        worker -> {
          out.uuid(worker.id());
          ValueCodec.write(out, worker.tokens());
          out.varint(worker.suspects());
        });
    out.list(
        request.remote(),
        receiver -> {
          out.i64(receiver.holder());
          out.varint(receiver.suspectAllowance());
          ValueCodec.write(out, receiver.unreadable());
        });
  }

  static ClaimRequest request(ByteReader in) {
    ClaimRequest request =
        new ClaimRequest(
            in.atMost(ReceiveOptions.MAX_MESSAGES),
            in.atMost(Integer.MAX_VALUE),
            in.atMost(Integer.MAX_VALUE),
            in.optional(() -> duration(in)),
            in.flag(),
            in.optional(
                () -> new ClaimRequest.Claimant(in.uuid(), ValueCodec.positions(in), in.varint())),
            in.list(
                () ->
                    new ClaimRequest.Receiver(
                        in.i64(), in.varint(), ValueCodec.positionsByNumber(in))));
    in.require(request.max() > 0 && request.perGroup() > 0, "a receive asks for nothing");
    return request;
  }

  static void write(ByteWriter out, ClaimGrant grant) {
    HoldCodec.write(out, Map.of(grant.hold(), grant.positions()), Formats.V2);
    out.duration(grant.visibility());
    out.optional(grant.suspectAfter().stream().boxed().findAny(), out::varint);
    out.flag(grant.last());
  }

  static ClaimGrant grant(ByteReader in) {
    Map<Hold, Positions> holds = HoldCodec.read(in, Formats.V2);
    in.require(holds.size() == 1, "a grant is not one hold");
    Map.Entry<Hold, Positions> held = holds.entrySet().iterator().next();
    in.require(held.getValue().size() <= ReceiveOptions.MAX_MESSAGES, "a grant is too large");
    return new ClaimGrant(
        held.getKey(),
        held.getValue(),
        duration(in),
        in.flag() ? OptionalLong.of(in.varint()) : OptionalLong.empty(),
        in.flag());
  }
}
