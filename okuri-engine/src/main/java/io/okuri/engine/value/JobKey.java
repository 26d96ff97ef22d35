package io.okuri.engine.value;

import java.util.UUID;

/**
 * One stay of a message in a queue.
 *
 * @param moves as in {@link io.okuri.engine.lane.MessageRecord}
 */
public record JobKey(UUID id, long moves) {}
