package io.okuri.engine.manifest;

import io.okuri.engine.value.IndexedRun;
import io.okuri.engine.value.ObjectId;
import io.okuri.engine.value.TimeWindow;

/**
 * An object of dedup keys, in order of digest.
 *
 * @param checksum of the index, which holds the checksum of each block
 * @param live outside this, none of its keys counts
 */
public record DedupRun(
    ObjectId object, int count, int size, int indexSize, int checksum, TimeWindow live)
    implements IndexedRun {}
