package io.okuri.engine.format;

import io.okuri.engine.hold.ClaimedPosition;
import io.okuri.engine.hold.Progress;
import io.okuri.engine.hold.WorkerLease;
import io.okuri.engine.value.Bytes;
import io.okuri.engine.value.Formats;
import java.util.LinkedHashMap;
import java.util.Map;

/** Leases. */
public final class LeaseCodec {
  private LeaseCodec() {}

  public static Bytes encode(WorkerLease lease) {
    ByteWriter out = new ByteWriter(64);
    out.varint(lease.serial());
    ValueCodec.write(out, lease.live());
    ValueCodec.write(out, lease.tokens());
    if (lease.format() >= Formats.V2) {
      out.list(
          lease.progress().entrySet(),
          job -> {
            out.varint(job.getKey().token());
            out.varint(job.getKey().position());
            out.varint(job.getValue().percent());
            out.text(job.getValue().note());
          });
    }
    return ObjectFrame.LEASE.wrap(lease.format(), out);
  }

  public static WorkerLease decode(String key, Bytes bytes) {
    ObjectFrame.Opened frame = ObjectFrame.LEASE.open(key, bytes);
    ByteReader in = frame.payload();
    WorkerLease lease =
        new WorkerLease(
            frame.version(),
            in.varint(),
            ValueCodec.window(in),
            ValueCodec.positions(in),
            frame.version() >= Formats.V2 ? progress(in) : Map.of());
    in.requireEnd();
    return lease;
  }

  private static Map<ClaimedPosition, Progress> progress(ByteReader in) {
    return in.entries(
        new LinkedHashMap<>(),
        () -> new ClaimedPosition(in.varint(), in.varint()),
        () -> new Progress(in.atMost(100), in.text()));
  }
}
