package io.okuri.simulation.world;

import static java.time.Duration.ofMillis;
import static java.time.Duration.ofSeconds;

import io.okuri.Message;
import io.okuri.QueueName;
import io.okuri.QueueOptions;
import io.okuri.Rate;
import io.okuri.engine.lane.Lane;
import io.okuri.engine.lane.LaneKey;
import io.okuri.engine.lane.SizeLimits;
import io.okuri.engine.virtual.RequestFault;
import io.okuri.simulation.check.Event;
import io.okuri.simulation.check.Guarantees;
import java.time.Duration;
import java.util.ArrayList;
import java.util.Collections;
import java.util.EnumSet;
import java.util.List;
import java.util.Optional;
import java.util.Set;
import java.util.stream.Stream;

/**
 * All that a seed settles before its run begins.
 *
 * @param length how long the faults last
 * @param latency the usual time that a request takes
 * @param writeInterval the store's limit on writes to one key, which sizes the manifest ring
 * @param faultRate the share of requests that meet one of the {@code faultKinds}
 * @param attempts the queue's limit, which {@link Feature#CONFIGURE} may raise by two
 * @param delay the queue's own, which {@link Feature#CONFIGURE} may raise
 * @param groups how many FIFO groups are in use
 * @param keys how many dedup keys are
 * @param limit the queue's limit for a tenant, from which its other limits follow. {@link
 *     Feature#CONFIGURE} may lower them
 * @param keep how long records are kept, if they are
 */
record Scenario(
    Set<Feature> features,
    int nodes,
    SizeLimits limits,
    Duration length,
    Duration latency,
    Duration writeInterval,
    List<RequestFault> faultKinds,
    double faultRate,
    int shards,
    int attempts,
    Duration visibility,
    Duration dedupWindow,
    Duration delay,
    int groups,
    int keys,
    int limit,
    Duration keep) {
  private static final Duration DEFAULT_EXPIRY = ofSeconds(6);

  static final QueueName WORK = new QueueName("work");

  /** A run's few thousand records fill no more runs than this, even under the least limits. */
  private static final int MOST_RECORD_RUNS = 100;

  static final QueueName DEAD = new QueueName("work-dlq");
  static final Duration SKEW = ofMillis(1200);

  static Scenario drawn(SeededRandom random) {
    Set<Feature> features = EnumSet.noneOf(Feature.class);
    Stream.of(Feature.values()).filter(f -> random.chance(f.share)).forEach(features::add);
    // Only where nothing goes wrong can leases be expected to hold.
    boolean calm = random.chance(0.08);
    if (calm) {
      features.add(Feature.WORKERS);
      features.removeAll(EnumSet.of(Feature.BLACKOUTS, Feature.SKEW, Feature.WILD_CLOCKS));
    }
    if (calm && random.chance(0.5)) {
      features.addAll(EnumSet.of(Feature.FORMAT_1, Feature.UPGRADE));
      // These would keep jobs from running across the upgrade, or hide a takeover.
      features.removeAll(EnumSet.of(Feature.BACKLOG, Feature.PAUSE, Feature.PURGE, Feature.DELETE));
    }
    if (!features.contains(Feature.FORMAT_1)) {
      features.remove(Feature.UPGRADE);
    } else {
      features.removeAll(Feature.LIMITS);
      features.removeAll(
          EnumSet.of(
              Feature.HOLD_BACK,
              Feature.KEEP,
              Feature.EXPIRY,
              Feature.DEFAULT_EXPIRY,
              Feature.DROP_EXPIRED,
              Feature.SCHEDULES));
    }
    if (features.contains(Feature.KEEP)) {
      features.remove(Feature.KEEP_LATER);
    }
    if (features.contains(Feature.FIFO)) {
      features.removeAll(EnumSet.of(Feature.PRIORITIES, Feature.MAX_IN_FLIGHT_PER_TENANT));
    }
    if (features.contains(Feature.MAX_IN_FLIGHT_PER_TENANT)) {
      features.add(Feature.TENANTS);
    }
    if (features.contains(Feature.REDRIVE)) {
      features.remove(Feature.CONSUMER_OUTAGE); // It would use up the few attempts.
    }
    return new Scenario(
        features,
        random.oneOf(2, 2, 3, 3, 3, 4, 4, 5, 6, 8),
        random.chance(0.05) ? SizeLimits.STANDARD : tinyLimits(random),
        // A lease has to outlast the grace that an upgrade gives to its claims.
        ofSeconds(calm && features.contains(Feature.UPGRADE) ? 24 : random.between(10, 22)),
        ofMillis(random.oneOf(15, 40, 40, 80)),
        ofMillis(random.oneOf(0, 0, 0, 125, 200, 1000)),
        calm ? List.of() : random.someOf(List.of(RequestFault.values()), 0.6),
        random.oneOf(2, 4, 8, 16) / 100.0,
        Collections.disjoint(features, Feature.LIMITS) ? random.oneOf(1, 1, 1, 2, 3) : 1,
        // A redriven message has to die twice in a short run.
        features.contains(Feature.REDRIVE)
            ? random.oneOf(1, 1, 1, 2, 3)
            : features.contains(Feature.CONSUMER_OUTAGE) ? 10 : random.oneOf(1, 2, 3, 5, 10),
        ofSeconds(calm ? 4 : random.oneOf(1, 2, 4, 30)),
        ofSeconds(random.oneOf(3, 10, 300, 300)),
        ofMillis(features.contains(Feature.DELAYS) ? random.oneOf(0, 0, 0, 1500) : 0),
        random.oneOf(2, 6, 12, 40),
        random.oneOf(10, 100, 400),
        random.oneOf(2, 4, 10),
        ofSeconds(random.oneOf(4, 3600, 3600)));
  }

  boolean has(Feature feature) {
    return features.contains(feature);
  }

  QueueOptions queueOptions() {
    // A node that is forbidden to list the store chooses format 1 unless it is told otherwise.
    boolean byDefault = firstFormat() == 2 && !faultKinds.contains(RequestFault.FORBIDDEN);
    QueueOptions options =
        byDefault ? QueueOptions.none() : QueueOptions.none().withFormat(firstFormat());
    options = has(Feature.KEEP) ? options.withKeep(keep) : options;
    options = has(Feature.DEFAULT_EXPIRY) ? options.withExpireAfter(DEFAULT_EXPIRY) : options;
    return limited(options, limit)
        .withDropExpired(has(Feature.DROP_EXPIRED))
        .withFifo(has(Feature.FIFO))
        .withShards(shards)
        .withMaxAttempts(attempts)
        .withVisibility(visibility)
        .withDedupWindow(dedupWindow)
        .withDelay(delay);
  }

  Event.JobSettings jobSettingsFrom(long at) {
    return new Event.JobSettings(
        at,
        has(Feature.KEEP) ? keep : null,
        has(Feature.DEFAULT_EXPIRY) ? DEFAULT_EXPIRY : null,
        has(Feature.DROP_EXPIRED));
  }

  boolean mayKeep() {
    return has(Feature.KEEP) || has(Feature.KEEP_LATER);
  }

  boolean hasLimits() {
    return !Collections.disjoint(features, Feature.LIMITS);
  }

  /** With the limits that the scenario has, scaled by {@code size}. */
  QueueOptions limited(QueueOptions options, int size) {
    QueueOptions some = has(Feature.MAX_IN_FLIGHT) ? options.withMaxInFlight(2 * size) : options;
    some = has(Feature.MAX_IN_FLIGHT_PER_TENANT) ? some.withMaxInFlightPerTenant(size) : some;
    return has(Feature.RATE) ? some.withRate(Rate.perSecond(5 * size)) : some;
  }

  /** The highest that the queue's limits ever are. */
  Event.Limited limitsFrom(long at) {
    return new Event.Limited(
        at,
        WORK.value(),
        has(Feature.MAX_IN_FLIGHT) ? 2 * limit : Integer.MAX_VALUE,
        has(Feature.MAX_IN_FLIGHT_PER_TENANT) ? limit : Integer.MAX_VALUE,
        has(Feature.RATE) ? 5 * limit : Integer.MAX_VALUE);
  }

  Guarantees guarantees() {
    return new Guarantees(
        has(Feature.WILD_CLOCKS)
            ? Optional.empty()
            : Optional.of(has(Feature.SKEW) ? SKEW : Duration.ZERO),
        dedupWindow,
        attempts,
        attempts + (has(Feature.CONFIGURE) ? 2 : 0),
        faultKinds.isEmpty()
            && !has(Feature.BLACKOUTS)
            && !has(Feature.SKEW)
            && visibility.toSeconds() >= 4,
        manifestBytes(),
        firstFormat());
  }

  private int firstFormat() {
    return has(Feature.FORMAT_1) ? 1 : 2;
  }

  /** The sum of the limits on a manifest's parts, or the size that is promised if that is less. */
  private long manifestBytes() {
    int priorities = has(Feature.PRIORITIES) ? Message.LOWEST_PRIORITY : 1;
    int sharedKeys = has(Feature.TENANTS) ? 2 * priorities : priorities;
    int keyed =
        has(Feature.FIFO) || has(Feature.TENANTS) ? limits.ownLanes() + limits.spareLanes() : 0;
    List<Lane> lanes =
        new ArrayList<>(
            Collections.nCopies(
                has(Feature.FIFO) ? 1 : sharedKeys * limits.lanes(), Lane.empty(1)));
    lanes.addAll(
        Collections.nCopies(
            keyed + sharedKeys - 1, Lane.empty(2, Lane.Kind.KEYED, LaneKey.DEFAULT)));
    long parts =
        (has(Feature.PEERS)
                ? limits.fleetInlineBytes() + limits.forwardBytes()
                : limits.inlineBytes())
            + limits.takeOverBytes()
            + limits.errorBytes()
            + (mayKeep()
                ? limits.recentRecordBytes() + 64L * limits.recordsAStep() + 64L * MOST_RECORD_RUNS
                : 0)
            + 64L * limits.recentKeys()
            + 40L * limits.mostWriters()
            + 100L * limits.objects(lanes);
    return Math.min(1024 + parts, has(Feature.PEERS) ? 2 << 20 : 1 << 20);
  }

  private static SizeLimits tinyLimits(SeededRandom random) {
    return new SizeLimits(
        random.oneOf(512, 1024, 4096),
        random.oneOf(4, 8, 32),
        random.oneOf(4, 8, 16),
        random.oneOf(256, 512, 2048),
        random.oneOf(2, 2, 3, 4),
        random.oneOf(2, 2, 3),
        random.oneOf(1536, 5120, 5120, 20_480),
        random.oneOf(1, 2, 4, 64));
  }
}
