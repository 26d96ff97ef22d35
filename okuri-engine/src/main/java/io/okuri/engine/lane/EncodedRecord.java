package io.okuri.engine.lane;

import io.okuri.engine.value.Bytes;
import io.okuri.engine.value.JobIds;
import java.util.UUID;

/**
 * A message in transit between segments. Its record is never re-encoded on the way, so its id, send
 * time, attributes and body survive every move.
 */
public record EncodedRecord(DeliveryMetadata metadata, Bytes record) {
  /** {@link JobIds#timeOf} its id, which follows one byte of flags. */
  long idTime() {
    return JobIds.timeOf(new UUID(record.buffer().getLong(1), 0));
  }
}
