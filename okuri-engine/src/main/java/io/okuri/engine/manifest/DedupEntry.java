package io.okuri.engine.manifest;

import io.okuri.engine.lane.KeyDigest;
import io.okuri.engine.value.TimeWindow;
import java.util.UUID;

/**
 * A dedup key that was accepted, with the answer to give to a repeat.
 *
 * @param position the first message's, which in a FIFO queue is its sequence number
 */
public record DedupEntry(KeyDigest key, UUID id, long position, TimeWindow live) {}
