package io.okuri.engine.read;

import io.okuri.DamagedObjectException;
import io.okuri.engine.hold.WorkerLease;
import io.okuri.engine.jobstate.JobRecord;
import io.okuri.engine.jobstate.JobRecordRun;
import io.okuri.engine.jobstate.JobResult;
import io.okuri.engine.lane.EncodedRecord;
import io.okuri.engine.lane.Extent;
import io.okuri.engine.lane.IndexEntry;
import io.okuri.engine.manifest.DedupEntry;
import io.okuri.engine.manifest.DedupRun;
import io.okuri.engine.manifest.DedupRunIndex;
import io.okuri.engine.value.Bytes;
import io.okuri.engine.value.IndexedRun;
import io.okuri.engine.value.ObjectId;
import java.time.Instant;
import java.util.Collection;
import java.util.List;
import java.util.function.Consumer;

/**
 * The objects that a manifest names.
 *
 * <p>No method blocks. One whose object is not in memory throws {@link NotLoaded}, and whoever runs
 * the function loads it and starts again. One whose object is damaged, or is missing though the
 * newest manifest names it, throws {@link DamagedObjectException}.
 */
public interface LoadedObjectReader {
  /** The extents that a page lists. */
  List<Extent> page(Extent page);

  /** A segment's index, in order of position. */
  List<IndexEntry> index(Extent segment);

  /** The FIFO groups in a segment, which take far less remembering than its index. */
  List<Long> groups(Extent segment);

  /** Makes a span of a segment's records available, from one entry to another. */
  Records records(Extent segment, IndexEntry first, IndexEntry last);

  DedupRunIndex keyIndex(DedupRun run);

  List<DedupEntry> keyBlock(DedupRun run, IndexedRun.Block block);

  List<DedupEntry> keys(DedupRun run);

  List<JobRecordRun.IndexedBlock> recordIndex(JobRecordRun run);

  List<JobRecord> recordBlock(JobRecordRun run, IndexedRun.Block block);

  List<JobRecord> jobRecords(JobRecordRun run);

  Bytes result(JobResult.Uploaded result);

  /** A lease as a new read finds it. */
  WorkerLease lease(ObjectId lease);

  /**
   * Whether a lease is live and lists a token. A lease is the one object here that changes, so a no
   * comes from a new read. An old yes can only make a take-over late.
   */
  boolean renews(ObjectId lease, long token, Instant now, int shardFormat);

  /** The key to blame for damage to an extent. */
  String keyOf(Extent extent);

  /** Part of a segment. */
  interface Records {
    /** Verifies one record. Damage to it says nothing of its neighbours. */
    EncodedRecord encoded(IndexEntry entry);
  }

  /** Not a failure: the signal to load what was asked for and start again. */
  final class NotLoaded extends RuntimeException {
    public NotLoaded() {
      super(null, null, false, false);
    }
  }

  /** Visits every item before giving up for want of one, so that their loads run in parallel. */
  static <T> void forEach(Collection<T> items, Consumer<T> visit) {
    NotLoaded wanting = null;
    for (T item : items) {
      try {
        visit.accept(item);
      } catch (NotLoaded e) {
        wanting = e;
      }
    }
    if (wanting != null) {
      throw wanting;
    }
  }
}
