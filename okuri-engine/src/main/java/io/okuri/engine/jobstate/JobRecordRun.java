package io.okuri.engine.jobstate;

import io.okuri.engine.value.IdRange;
import io.okuri.engine.value.IndexedRun;
import io.okuri.engine.value.ObjectId;
import io.okuri.engine.value.TimeWindow;
import java.time.Duration;
import java.time.Instant;
import java.util.Optional;
import java.util.UUID;

/**
 * An object of job records, in order of id.
 *
 * @param firstResultEpoch the lowest epoch of any upload that its records name
 */
public record JobRecordRun(
    ObjectId object,
    int count,
    int size,
    int indexSize,
    int checksum,
    IdRange ids,
    Instant firstFinish,
    Instant lastFinish,
    Optional<Long> firstResultEpoch)
    implements IndexedRun {
  /** The block that has the records from one id on, up to the next block's. */
  public record IndexedBlock(UUID first, Block block) {}

  /** Outside this, none of its records is remembered. */
  public TimeWindow kept(Duration keep) {
    return TimeWindow.lasting(keep, firstFinish).hull(TimeWindow.lasting(keep, lastFinish));
  }
}
