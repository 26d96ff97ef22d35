package io.okuri;

import java.util.OptionalLong;
import java.util.UUID;

/**
 * A message that is durably in the queue.
 *
 * @param id what every delivery of it will carry
 * @param repeat whether its dedup key had been seen, so that nothing was added. The id and the
 *     sequence number are then those of the first message
 * @param sequence see {@link QueuedMessage#sequence}
 */
public record SendResult(UUID id, boolean repeat, OptionalLong sequence) {}
