package io.okuri.engine.format;

import io.okuri.engine.manifest.CoordinatorRecord;
import io.okuri.engine.value.Bytes;
import io.okuri.engine.value.Formats;

/** The object that names a store's coordinator. A later release may add fields at its end. */
public final class CoordinatorCodec {
  private static final int MAX_PORT = 65_535;

  private CoordinatorCodec() {}

  public static Bytes encode(CoordinatorRecord record) {
    ByteWriter out = new ByteWriter(256);
    out.varint(record.term());
    out.text(record.name());
    out.text(record.host());
    out.varint(record.port());
    out.text(record.fingerprint());
    out.uuid(record.secret());
    out.flag(record.resigned());
    return ObjectFrame.COORDINATOR.wrap(Formats.V2, out);
  }

  public static CoordinatorRecord decode(Bytes bytes) {
    ByteReader in = ObjectFrame.COORDINATOR.unwrap(CoordinatorRecord.KEY, bytes);
    return new CoordinatorRecord(
        in.varint(), in.text(), in.text(), in.atMost(MAX_PORT), in.text(), in.uuid(), in.flag());
  }
}
