package io.okuri.engine.worker;

import static io.okuri.engine.value.Comparables.max;

import io.okuri.ReceiveOptions;
import io.okuri.engine.port.CoalescingTimer;
import io.okuri.engine.port.Futures;
import io.okuri.engine.port.Ports;
import io.okuri.engine.queue.OpenQueue;
import io.okuri.engine.receive.ClaimedMessage;
import io.okuri.engine.transition.ClaimRequest;
import io.okuri.engine.value.Positions;
import java.time.Duration;
import java.util.List;
import java.util.NavigableMap;
import java.util.Optional;
import java.util.TreeMap;
import java.util.UUID;
import java.util.concurrent.CompletableFuture;

/** Keeps as many receives open as a worker has room for. */
final class Prefetcher {
  private static final Duration LONG_POLL = Duration.ofSeconds(20);

  /**
   * A worker that may stop by itself looks up this often: when it has work, and when it has none.
   */
  private static final Duration BUSY_POLL = Duration.ofMillis(250);

  private static final Duration QUIET_POLL = Duration.ofSeconds(1);

  /** A larger request is split over several receives, so that one is read while another commits. */
  private static final int MESSAGES_A_RECEIVE = 8000;

  /** How long a queue that filled its last claim is expected to fill the next. */
  private static final Duration EXPECTATION = Duration.ofSeconds(1);

  /** The worker, as its prefetcher sees it. */
  interface Worker {
    /** How many messages it could take now. */
    int messagesWanted();

    /** Whether it has room for enough to be worth a commit. */
    boolean wantsMore();

    int perGroup();

    /** Whether other queues use its slots too. */
    boolean sharesSlots();

    /**
     * Whether it must not claim now, since it could not start a message that a limit would count.
     */
    boolean mustNotClaim();

    /** How many bytes of messages it could take now. */
    long room();

    /** See {@link ClaimRequest.Claimant}. */
    long suspects();

    Positions tokens();

    /** Whether it has nothing waiting, running or being settled. */
    boolean isQuiet();

    void accept(List<ClaimedMessage> messages);

    /** Hears that a receive made and ended while it was quiet found nothing. */
    void foundNothing();

    /** Hears that {@link #expectsMore} has become false. */
    void stoppedExpecting();

    void failed(RuntimeException failure);
  }

  private final OpenQueue queue;
  private final Ports ports;
  private final boolean endless;
  private final Worker worker;
  private final UUID id;
  private final CoalescingTimer afterFailure;
  private final CoalescingTimer endOfExpectation;

  /** By number, in the order in which they were opened. */
  private final NavigableMap<Long, CompletableFuture<List<ClaimedMessage>>> open = new TreeMap<>();

  private long opened;
  private boolean stopped;
  private boolean resting;
  private boolean sawNothing;
  private boolean plenty;
  private boolean filled;
  private int lastAsked;
  private int holdBacks;
  private long deliveries;
  private int failures;

  Prefetcher(OpenQueue queue, boolean endless, Worker worker) {
    this.queue = queue;
    this.ports = queue.node().ports();
    this.endless = endless;
    this.worker = worker;
    this.id = ports.newId();
    this.afterFailure =
        new CoalescingTimer(
            ports.loop(),
            () -> {
              resting = false;
              review();
            });
    this.endOfExpectation =
        new CoalescingTimer(
            ports.loop(),
            () -> {
              filled = false;
              worker.stoppedExpecting();
            });
  }

  /** Whether its last claim got all that it asked for, and the next has not yet taken long. */
  boolean expectsMore() {
    return filled && !stopped && !resting && holdBacks == 0;
  }

  /** Claims nothing until a future is done. What an open receive claims meanwhile is given back. */
  void restUntil(CompletableFuture<?> done) {
    holdBacks++;
    cancelReceives();
    Futures.whenDone(
        done,
        () -> {
          holdBacks--;
          filled = false;
          review();
        });
  }

  void review() {
    if (!open.isEmpty() && worker.mustNotClaim()) {
      cancelReceives();
    }
    while (!stopped
        && !resting
        && holdBacks == 0
        && worker.wantsMore()
        && open.size() < receivesWanted()) {
      receive();
    }
    queue.requestsChanged();
  }

  /** What a receive claims after this is given back. */
  void stop() {
    stopped = true;
    afterFailure.cancel();
    endOfExpectation.cancel();
    cancelReceives();
  }

  private void cancelReceives() {
    List.copyOf(open.values()).forEach(receive -> receive.cancel(false));
  }

  /** Several only while the queue has plenty. */
  private int receivesWanted() {
    return !plenty ? 1 : Math.min(4, 1 + (worker.messagesWanted() - 1) / MESSAGES_A_RECEIVE);
  }

  private void receive() {
    long number = opened++;
    boolean quiet = worker.isQuiet() && open.isEmpty();
    long before = deliveries;
    // A receive that runs out of time ends with a read, which must not add to a slow idle poll.
    Duration longPoll = max(LONG_POLL, queue.node().options().idlePoll().multipliedBy(2));
    Duration wait =
        endless ? longPoll : !quiet ? BUSY_POLL : sawNothing ? QUIET_POLL : Duration.ZERO;
    // Slots are kept for what it expects, so it must say at once if there is no more.
    CompletableFuture<List<ClaimedMessage>> receive =
        queue.receive(() -> request(number), filled && worker.sharesSlots() ? Duration.ZERO : wait);
    open.put(number, receive);
    if (filled) {
      endOfExpectation.runBy(ports.loop().now().plus(EXPECTATION));
    }
    Futures.when(
        receive,
        messages -> {
          open.remove(number);
          failures = 0;
          deliveries += messages.size();
          plenty = messages.size() >= MESSAGES_A_RECEIVE / 4;
          endOfExpectation.cancel();
          if (!messages.isEmpty()) {
            filled = plenty || messages.size() >= lastAsked;
          } else if (filled) {
            endOfExpectation.runSoon();
            filled = false;
          }
          sawNothing = messages.isEmpty() && (quiet || !worker.isQuiet());
          if (!messages.isEmpty()) {
            worker.accept(messages);
          } else if (quiet && deliveries == before) {
            worker.foundNothing();
          }
          review();
        },
        failure -> {
          open.remove(number);
          if (!stopped && !receive.isCancelled()) {
            resting = true;
            afterFailure.runBy(ports.loop().now().plus(ports.backoff(++failures)));
            worker.failed(failure);
          }
        });
  }

  private ClaimRequest request(long receive) {
    // Only the oldest may take suspects, since none knows what another in the same commit takes.
    boolean invitesSuspect = open.headMap(receive).isEmpty();
    int share = worker.messagesWanted() / Math.max(1, open.size());
    lastAsked = Math.max(1, Math.min(share, ReceiveOptions.MAX_MESSAGES));
    return new ClaimRequest(
        lastAsked,
        worker.perGroup(),
        worker.room() / Math.max(1, open.size()),
        Optional.empty(),
        /* sqsRules= */ false,
        Optional.of(
            new ClaimRequest.Claimant(
                id,
                worker.tokens(),
                invitesSuspect ? worker.suspects() : ClaimRequest.NO_MORE_SUSPECTS)),
        List.of());
  }
}
