package io.okuri.engine.model;

import java.util.UUID;

/**
 * One stay of a message in a queue.
 *
 * @param moves as in {@link MessageRecord}
 */
public record JobKey(UUID id, long moves) {}
