package io.okuri.engine.job;

import static io.okuri.engine.value.Comparables.max;
import static io.okuri.engine.value.Comparables.min;

import io.okuri.JobStatus;
import io.okuri.engine.context.NodeContext;
import io.okuri.engine.manifest.ManifestState;
import io.okuri.engine.port.CoalescingTimer;
import io.okuri.engine.port.EventLoop;
import io.okuri.engine.port.Futures;
import io.okuri.engine.port.MonotonicTime;
import io.okuri.engine.shard.Shard;
import io.okuri.engine.value.Positions;
import java.time.Duration;
import java.util.HashMap;
import java.util.LinkedHashMap;
import java.util.LinkedHashSet;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.Set;
import java.util.UUID;
import java.util.concurrent.CompletableFuture;

/**
 * The callers that wait for jobs to finish. Each wait knows its job's position, and looks the job
 * up again only once that has changed hands for good. So however many there are, they share one
 * poll for each shard.
 */
public final class JobWaits {
  private static final Duration FASTEST_POLL = Duration.ofMillis(200);
  private static final Duration REST_AFTER_FAULT = Duration.ofSeconds(1);

  private final NodeContext node;
  private final EventLoop loop;
  private final JobLookup jobs;
  private final Set<Wait> waits = new LinkedHashSet<>();
  private final Map<Shard, Poller> pollers = new LinkedHashMap<>();

  public JobWaits(NodeContext node, JobLookup jobs) {
    this.node = node;
    this.loop = node.loop();
    this.jobs = jobs;
  }

  /** Cancelling the future, on the loop, ends the wait. */
  public CompletableFuture<Optional<JobStatus>> await(UUID id, Duration time) {
    Wait wait = new Wait(id, loop.now().plus(time));
    waits.add(wait);
    wait.look();
    return wait.result;
  }

  /** Answers each wait with what it last saw. */
  public void close() {
    List.copyOf(waits)
        .forEach(
            wait -> wait.seen.ifPresent(seen -> wait.result.complete(Optional.of(seen.status()))));
  }

  private final class Wait {
    final CompletableFuture<Optional<JobStatus>> result = new CompletableFuture<>();
    final MonotonicTime began = loop.now();
    Optional<JobSnapshot> seen = Optional.empty();
    private final UUID id;
    private final MonotonicTime end;
    final CoalescingTimer alarm = new CoalescingTimer(loop, this::look);

    Wait(UUID id, MonotonicTime end) {
      this.id = id;
      this.end = end;
      Futures.whenDone(
          result,
          () -> {
            waits.remove(this);
            unpark();
          });
    }

    JobSnapshot.Place place() {
      return seen.flatMap(JobSnapshot::place).orElseThrow();
    }

    void look() {
      unpark();
      Futures.when(jobs.find(id), this::saw, this::failed);
    }

    /** Most often the manifest that showed it gone has its record too. */
    void left() {
      Shard shard = place().shard();
      unpark();
      Futures.when(
          jobs.lastRecordIn(shard, id),
          record -> record.ifPresentOrElse(ended -> saw(record), this::look),
          this::failed);
    }

    private void saw(Optional<JobSnapshot> found) {
      seen = found;
      if (found.isEmpty() || found.get().status().state().isFinished() || isOver()) {
        result.complete(found.map(JobSnapshot::status));
      } else if (!result.isDone()) {
        alarm.runBy(end);
        place()
            .endsAt()
            .map(time -> Duration.between(node.ports().now(), time))
            .filter(left -> left.compareTo(end.since(loop.now())) < 0)
            .ifPresent(
                left ->
                    alarm.runBy(
                        loop.now()
                            .plus(left.compareTo(Duration.ZERO) > 0 ? left : REST_AFTER_FAULT)));
        pollers.computeIfAbsent(place().shard(), Poller::new).add(this);
      }
    }

    private void failed(RuntimeException failure) {
      if (Futures.isRetryable(failure) && !isOver() && !result.isDone()) {
        alarm.runBy(loop.now().plus(REST_AFTER_FAULT).min(end));
      } else {
        result.completeExceptionally(failure);
      }
    }

    private boolean isOver() {
      return loop.hasPassed(end) || node.pending().isClosing();
    }

    private void unpark() {
      alarm.cancel();
      seen.flatMap(JobSnapshot::place)
          .map(place -> pollers.get(place.shard()))
          .ifPresent(poller -> poller.remove(this));
    }
  }

  /** Polls one shard, quickly for a new wait and then more slowly, while jobs in it are awaited. */
  private final class Poller {
    private final Shard shard;
    private final Set<Wait> parked = new LinkedHashSet<>();
    private final CoalescingTimer poll = new CoalescingTimer(loop, this::poll);
    private final CoalescingTimer review = new CoalescingTimer(loop, this::review);
    private final Runnable onNews = review::runSoon;
    private MonotonicTime newestWait = loop.now();

    Poller(Shard shard) {
      this.shard = shard;
      shard.watch(onNews);
    }

    void add(Wait wait) {
      newestWait = parked.isEmpty() ? wait.began : newestWait.max(wait.began);
      parked.add(wait);
      review.runSoon();
    }

    void remove(Wait wait) {
      if (parked.remove(wait) && parked.isEmpty()) {
        pollers.remove(shard);
        shard.unwatch(onNews);
        poll.cancel();
        review.cancel();
      }
    }

    private void review() {
      Duration interval = max(FASTEST_POLL, loop.now().since(newestWait).dividedBy(4));
      poll.cancel();
      poll.runBy(shard.confirmedAt().plus(min(interval, node.options().idlePoll())));
      ManifestState state = shard.state();
      Map<Long, Positions> unsettled = state.unsettledByLane();
      // A claim that was cancelled is ended by whoever finds that its holder has gone.
      Map<Long, Positions> ending = new HashMap<>();
      state
          .holds()
          .forEach(
              (hold, positions) ->
                  ending.merge(
                      hold.lane(),
                      hold.isLeaving()
                          ? positions
                          : hold.hidden().contains(node.ports().now())
                              ? Positions.NONE
                              : state.jobs().cancelled().among(hold, positions),
                      Positions::plus));
      for (Wait wait : List.copyOf(parked)) {
        JobSnapshot.Place place = wait.place();
        if (!unsettled.getOrDefault(place.lane(), Positions.NONE).contains(place.position())) {
          wait.left();
        } else if (ending.getOrDefault(place.lane(), Positions.NONE).contains(place.position())) {
          wait.alarm.runBy(loop.now().plus(REST_AFTER_FAULT));
        }
      }
    }

    private void poll() {
      Futures.when(
          shard.current(),
          state -> {},
          failure -> List.copyOf(parked).forEach(wait -> wait.failed(failure)));
    }
  }
}
