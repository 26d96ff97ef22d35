package io.okuri.engine.hold;

/**
 * What a receipt says: which claim of which shard delivered which position.
 *
 * @param lineage as in {@link io.okuri.engine.manifest.CommitHistory}
 */
public record DecodedReceipt(int shard, long lineage, long token, long position) {}
