package io.okuri.engine.worker;

import io.okuri.ReceiveOptions;
import io.okuri.engine.port.Alarm;
import io.okuri.engine.port.Futures;
import io.okuri.engine.port.Ports;
import io.okuri.engine.queue.OpenQueue;
import io.okuri.engine.shard.Claimed;
import io.okuri.engine.transition.Demand;
import java.time.Duration;
import java.util.List;
import java.util.NavigableMap;
import java.util.Optional;
import java.util.TreeMap;
import java.util.UUID;
import java.util.concurrent.CompletableFuture;

/** Keeps as many receives open as a worker's appetite calls for. */
final class Intake {
  private static final Duration LONG_POLL = Duration.ofSeconds(20);

  /**
   * A worker that may stop by itself looks up this often: when it has work, and when it has none.
   */
  private static final Duration BUSY_POLL = Duration.ofMillis(250);

  private static final Duration QUIET_POLL = Duration.ofSeconds(1);

  /**
   * A larger appetite is split over several receives, so that one is read while another commits.
   */
  private static final int MESSAGES_A_RECEIVE = 8000;

  /** The worker, as its intake sees it. */
  interface Eater {
    /** How many messages it could take now. */
    int appetite();

    /** Whether its appetite is worth a commit. */
    boolean isHungry();

    int perGroup();

    /** How many bytes of messages it could take now. */
    long room();

    /** See {@link Demand.Claimant}. */
    long suspects();

    boolean holdsToken(long token);

    /** Whether it has nothing waiting, running or being settled. */
    boolean isQuiet();

    void feed(List<Claimed> messages);

    /** Hears that a receive made and ended while it was quiet found nothing. */
    void foundNothing();

    void failed(RuntimeException failure);
  }

  private final OpenQueue queue;
  private final Ports ports;
  private final boolean endless;
  private final Eater eater;
  private final UUID worker;
  private final Alarm afterFailure;

  /** By number, in the order in which they were opened. */
  private final NavigableMap<Long, CompletableFuture<List<Claimed>>> open = new TreeMap<>();

  private long opened;
  private boolean stopped;
  private boolean resting;
  private boolean sawNothing;
  private boolean plenty;
  private long deliveries;
  private int failures;

  Intake(OpenQueue queue, boolean endless, Eater eater) {
    this.queue = queue;
    this.ports = queue.node().ports();
    this.endless = endless;
    this.eater = eater;
    this.worker = ports.newId();
    this.afterFailure =
        new Alarm(
            ports.loop(),
            () -> {
              resting = false;
              review();
            });
  }

  void review() {
    while (!stopped && !resting && eater.isHungry() && open.size() < receivesWanted()) {
      receive();
    }
  }

  /** What a receive claims after this is given back. */
  void stop() {
    stopped = true;
    afterFailure.cancel();
    List.copyOf(open.values()).forEach(receive -> receive.cancel(false));
  }

  /** Several only while the queue has plenty. */
  private int receivesWanted() {
    return !plenty ? 1 : Math.min(4, 1 + (eater.appetite() - 1) / MESSAGES_A_RECEIVE);
  }

  private void receive() {
    long number = opened++;
    boolean quiet = eater.isQuiet() && open.isEmpty();
    long before = deliveries;
    Duration wait =
        endless ? LONG_POLL : !quiet ? BUSY_POLL : sawNothing ? QUIET_POLL : Duration.ZERO;
    CompletableFuture<List<Claimed>> receive = queue.receive(() -> demand(number), wait);
    open.put(number, receive);
    Futures.when(
        receive,
        messages -> {
          open.remove(number);
          failures = 0;
          deliveries += messages.size();
          plenty = messages.size() >= MESSAGES_A_RECEIVE / 4;
          sawNothing = messages.isEmpty() && (quiet || !eater.isQuiet());
          if (!messages.isEmpty()) {
            eater.feed(messages);
          } else if (quiet && deliveries == before) {
            eater.foundNothing();
          }
          review();
        },
        failure -> {
          open.remove(number);
          if (!stopped) {
            resting = true;
            afterFailure.ringBy(ports.loop().now().plus(ports.backoff(++failures)));
            eater.failed(failure);
          }
        });
  }

  private Demand demand(long receive) {
    // Only the oldest may take suspects, since none knows what another in the same commit takes.
    boolean invitesSuspect = open.headMap(receive).isEmpty();
    int share = eater.appetite() / Math.max(1, open.size());
    return new Demand(
        Math.max(1, Math.min(share, ReceiveOptions.MAX_MESSAGES)),
        eater.perGroup(),
        eater.room() / Math.max(1, open.size()),
        Optional.empty(),
        Optional.of(
            new Demand.Claimant(
                worker,
                eater::holdsToken,
                invitesSuspect ? eater.suspects() : Demand.NO_MORE_SUSPECTS)));
  }
}
