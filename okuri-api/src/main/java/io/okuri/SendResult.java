package io.okuri;

import java.util.UUID;

/**
 * A message that is durably in the queue.
 *
 * @param id what every delivery of it will carry
 */
public record SendResult(UUID id) {}
