package io.okuri.engine.model;

import java.util.UUID;

/**
 * A dedup key that was accepted, with the answer to give to a repeat.
 *
 * @param position the first message's, which in a FIFO queue is its sequence number
 */
public record DedupEntry(KeyDigest key, UUID id, long position, TimeWindow live) {}
