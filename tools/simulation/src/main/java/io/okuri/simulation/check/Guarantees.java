package io.okuri.simulation.check;

import java.time.Duration;
import java.util.Optional;

/**
 * What a run's clients were entitled to expect.
 *
 * @param skew how far apart any two clocks were. If nothing bounds that, no timing is promised
 * @param fewestAttempts the lowest limit on attempts that the queue ever had
 * @param mostAttempts the highest
 * @param leasesHold whether nothing ever kept a worker from renewing in time
 * @param manifestBytes how large a manifest may be
 * @param firstFormat the format in which queues are created until one is upgraded
 */
public record Guarantees(
    Optional<Duration> skew,
    Duration dedupWindow,
    int fewestAttempts,
    int mostAttempts,
    boolean leasesHold,
    long manifestBytes,
    int firstFormat) {}
