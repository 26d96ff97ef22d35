package io.okuri.engine.model;

/**
 * What a receipt says: which claim of which shard delivered which position.
 *
 * @param lineage as in {@link History}
 */
public record Ticket(int shard, long lineage, long token, long position) {}
