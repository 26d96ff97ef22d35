package io.okuri.engine.format;

import io.okuri.engine.model.Bytes;
import io.okuri.engine.model.Lease;

/** Leases. */
public final class LeaseCodec {
  private LeaseCodec() {}

  public static Bytes encode(Lease lease) {
    Out out = new Out(64);
    out.varint(lease.serial());
    Values.write(out, lease.live());
    Values.write(out, lease.tokens());
    return Frame.LEASE.wrap(out);
  }

  public static Lease decode(String key, Bytes bytes) {
    In in = Frame.LEASE.unwrap(key, bytes);
    Lease lease = new Lease(in.varint(), Values.window(in), Values.positions(in));
    in.requireEnd();
    return lease;
  }
}
