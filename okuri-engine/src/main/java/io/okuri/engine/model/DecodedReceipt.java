package io.okuri.engine.model;

/**
 * What a receipt says: which claim of which shard delivered which position.
 *
 * @param lineage as in {@link CommitHistory}
 */
public record DecodedReceipt(int shard, long lineage, long token, long position) {}
