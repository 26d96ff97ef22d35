package io.okuri.simulation.world;

import java.util.EnumSet;
import java.util.Set;

/**
 * What a scenario may have in it. Each seed has only some, since a bug that needs the absence of
 * something is never found by runs that have everything.
 */
enum Feature {
  FIFO(0.4),
  DEDUP(0.5),
  DELAYS(0.5),
  WORKERS(0.6),
  /** Nobody receives at first, so that a backlog builds up. */
  BACKLOG(0.35),
  REDRIVE(0.35),
  PURGE(0.15),
  DELETE(0.2),
  PAUSE(0.25),
  CONFIGURE(0.25),
  GC(0.5),
  /** Every node stops for minutes, which brings the background sweeps due. */
  BLACKOUTS(0.25),
  /** Clocks differ by up to a second or so. */
  SKEW(0.3),
  /** Clocks are off by minutes or years, and jump, freeze or run backwards. */
  WILD_CLOCKS(0.3),
  CONTENT_HASHES(0.5),
  REPLACE_CREATES(0.4),
  SHUFFLED_LISTS(0.5),
  /** A manifest is deleted or ruined, and put back after a while. */
  MANIFEST_RESTORED(0.15),
  /** A manifest is ruined, and the queue is salvaged. */
  MANIFEST_SALVAGED(0.12),
  /** Consumers fail for so long that every claim expires many times. */
  CONSUMER_OUTAGE(0.12),
  /** Queues are created in format 1. Without this they have format 2 from the start. */
  FORMAT_1(0.45),
  /** Operators upgrade the queues of format 1, while some jobs run for very long. */
  UPGRADE(0.65),
  /** Most nodes share commits through a coordinator, once the queue has format 2. */
  PEERS(0.8),
  /** Messages have tenants, of which one sends most. */
  TENANTS(0.45),
  /** Messages have priorities, and workers take the dead-letter queue too, with a lower weight. */
  PRIORITIES(0.3),
  MAX_IN_FLIGHT(0.15),
  MAX_IN_FLIGHT_PER_TENANT(0.25),
  RATE(0.15),
  /** Operators and handlers hold the queue back. */
  HOLD_BACK(0.2),
  /** After the faults, a few messages arrive behind a flood. */
  FLOOD(0.25),
  /** The queue keeps records, and acks have results. */
  KEEP(0.4),
  /** An operator turns records on part of the way through. */
  KEEP_LATER(0.15),
  /** Clients ask after jobs and wait for them. */
  STATUS(0.5),
  CANCEL(0.35),
  RETRY_NOW(0.25),
  /** Some messages have an expiry. */
  EXPIRY(0.2),
  DEFAULT_EXPIRY(0.12),
  DROP_EXPIRED(0.15),
  /** Every node declares two schedules on a queue of their own, and receives their runs. */
  SCHEDULES(0.25),
  /** Most receives follow SQS's rules, and purges forget dedup keys, as a gateway's do. */
  SQS_RULES(0.3);

  /** Those that need one shard. */
  static final Set<Feature> LIMITS = EnumSet.of(MAX_IN_FLIGHT, MAX_IN_FLIGHT_PER_TENANT, RATE);

  final double share;

  Feature(double share) {
    this.share = share;
  }
}
