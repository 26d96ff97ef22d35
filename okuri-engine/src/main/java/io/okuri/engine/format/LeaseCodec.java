package io.okuri.engine.format;

import io.okuri.engine.model.Bytes;
import io.okuri.engine.model.WorkerLease;

/** Leases. */
public final class LeaseCodec {
  private LeaseCodec() {}

  public static Bytes encode(WorkerLease lease) {
    ByteWriter out = new ByteWriter(64);
    out.varint(lease.serial());
    ValueCodec.write(out, lease.live());
    ValueCodec.write(out, lease.tokens());
    return ObjectFrame.LEASE.wrap(lease.format(), out);
  }

  public static WorkerLease decode(String key, Bytes bytes) {
    ObjectFrame.Opened frame = ObjectFrame.LEASE.open(key, bytes);
    ByteReader in = frame.payload();
    WorkerLease lease =
        new WorkerLease(
            frame.version(), in.varint(), ValueCodec.window(in), ValueCodec.positions(in));
    in.requireEnd();
    return lease;
  }
}
