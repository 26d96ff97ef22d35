package io.okuri.simulation.check;

import java.io.Serializable;
import java.time.Instant;
import java.util.UUID;
import org.jspecify.annotations.Nullable;

/**
 * A message as it was delivered.
 *
 * @param digest as in {@link Request.Send}
 * @param receipt absent for a job, which its worker settles
 * @param diedAfter for a dead letter, its attempts in the queue that it came from
 */
public record DeliveredMessage(
    String label,
    int digest,
    UUID id,
    Instant sentAt,
    int attempt,
    @Nullable String receipt,
    @Nullable String group,
    @Nullable Long sequence,
    @Nullable Integer diedAfter)
    implements Serializable {}
