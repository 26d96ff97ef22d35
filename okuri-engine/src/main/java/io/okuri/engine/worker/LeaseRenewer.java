package io.okuri.engine.worker;

import io.okuri.engine.context.BackgroundWork;
import io.okuri.engine.hold.ClaimedPosition;
import io.okuri.engine.hold.Hold;
import io.okuri.engine.hold.Progress;
import io.okuri.engine.hold.WorkerLease;
import io.okuri.engine.manifest.ManifestState;
import io.okuri.engine.port.CoalescingTimer;
import io.okuri.engine.port.Futures;
import io.okuri.engine.port.MonotonicTime;
import io.okuri.engine.port.Ports;
import io.okuri.engine.queue.OpenQueue;
import io.okuri.engine.shard.Shard;
import io.okuri.engine.storage.LeaseFile;
import io.okuri.engine.value.ObjectId;
import io.okuri.engine.value.Positions;
import io.okuri.engine.value.TimeWindow;
import java.time.Duration;
import java.util.ArrayList;
import java.util.HashMap;
import java.util.LinkedHashMap;
import java.util.LinkedHashSet;
import java.util.List;
import java.util.Map;
import java.util.Set;
import java.util.TreeMap;
import java.util.function.Consumer;

/**
 * Keeps a worker's claims alive while it has their messages. A lease is written only when a claim
 * is halfway to its deadline, or a job has new progress to show, so short jobs cost nothing.
 */
final class LeaseRenewer {
  private static final Duration PROGRESS_INTERVAL = Duration.ofSeconds(1);

  /** How many jobs' progress one lease shows. */
  private static final int MAX_REPORTS = 1024;

  private record Name(int shard, ObjectId lease) {
    static Name of(WorkerTask task) {
      return new Name(task.decodedReceipt().shard(), task.grant().hold().lease().orElseThrow());
    }
  }

  private final Ports ports;
  private final BackgroundWork background;
  private final List<Shard> shards;
  private final Consumer<List<WorkerTask>> onLost;
  private final Consumer<RuntimeException> onUnreadable;
  private final Map<Name, Renewal> renewals = new LinkedHashMap<>();
  private int size;
  private MonotonicTime nextReport;

  LeaseRenewer(
      OpenQueue queue, Consumer<List<WorkerTask>> onLost, Consumer<RuntimeException> onUnreadable) {
    this.onUnreadable = onUnreadable;
    this.ports = queue.node().ports();
    this.background = new BackgroundWork(queue.node(), queue.name());
    this.shards = queue.shards();
    this.onLost = onLost;
    this.nextReport = ports.loop().now();
  }

  /** Takes on the tasks of one token. */
  void add(List<WorkerTask> claim) {
    renewals.computeIfAbsent(Name.of(claim.get(0)), Renewal::new).add(claim);
    size += claim.size();
  }

  /** Lets a task go, and says whether it was here. */
  boolean remove(WorkerTask task) {
    Renewal renewal = renewals.get(Name.of(task));
    boolean removed = renewal != null && renewal.remove(task);
    size -= removed ? 1 : 0;
    return removed;
  }

  int size() {
    return size;
  }

  /** The tokens that it has tasks of, in any shard. */
  Positions tokens() {
    return Positions.of(
        renewals.values().stream()
            .flatMap(renewal -> renewal.claims.keySet().stream())
            .mapToLong(token -> token)
            .sorted()
            .distinct());
  }

  List<WorkerTask> tasks() {
    return renewals.values().stream()
        .flatMap(renewal -> renewal.claims.values().stream())
        .flatMap(claim -> claim.tasks.stream())
        .toList();
  }

  /** Writes the leases whose jobs have got further, at most once a second. */
  void reportProgress() {
    if (ports.loop().hasPassed(nextReport)) {
      for (Renewal renewal : List.copyOf(renewals.values())) {
        if (renewal.hasNewProgress()) {
          nextReport = ports.loop().now().plus(PROGRESS_INTERVAL);
          renewal.write();
        }
      }
    }
  }

  /** Looks for claims that the known manifests no longer have. */
  void findLost() {
    List.copyOf(renewals.values()).forEach(renewal -> renewal.findLost(renewal.shard.state()));
  }

  /** The tasks of one token that are left, and when their claim needs renewing. */
  private static final class ClaimTasks {
    final Set<WorkerTask> tasks;
    final Duration visibility;
    MonotonicTime renewBy;

    ClaimTasks(List<WorkerTask> all) {
      WorkerTask first = all.get(0);
      tasks = new LinkedHashSet<>(all);
      visibility = first.grant().visibility();
      renewBy = first.renewBy();
    }
  }

  /** Writes one lease for as long as some claim names it. */
  private final class Renewal {
    private final Name name;
    private final Shard shard;
    private final LeaseFile file;
    private final CoalescingTimer alarm;
    private final Map<Long, ClaimTasks> claims = new TreeMap<>();
    private final Runnable onNews = this::renewIfOutdated;
    private long writes;

    /** The format of the last write that landed, or 0 before one has. */
    private int writtenFormat;

    private int failures;
    private boolean writing;
    private Map<ClaimedPosition, Progress> reported = Map.of();

    Renewal(Name name) {
      this.name = name;
      this.shard = shards.get(name.shard());

      this.file = shard.lease(name.lease());
      this.alarm = new CoalescingTimer(ports.loop(), this::renew);
      shard.watch(onNews);
    }

    void add(List<WorkerTask> claim) {
      WorkerTask task = claim.get(0);
      claims.put(task.decodedReceipt().token(), new ClaimTasks(claim));
      if (!writing && failures == 0) {
        alarm.runBy(task.renewBy());
      }
    }

    boolean remove(WorkerTask task) {
      long token = task.decodedReceipt().token();
      ClaimTasks claim = claims.get(token);
      if (claim == null || !claim.tasks.remove(task)) {
        return false;
      }
      if (claim.tasks.isEmpty()) {
        claims.remove(token);
      }
      if (claims.isEmpty() && !writing) {
        end();
      }
      return true;
    }

    boolean hasNewProgress() {
      return !writing && failures == 0 && !reported.entrySet().containsAll(progress().entrySet());
    }

    private Map<ClaimedPosition, Progress> progress() {
      Map<ClaimedPosition, Progress> progress = new LinkedHashMap<>();
      if (shard.state().settings().keep().isPresent()) {
        for (ClaimTasks claim : claims.values()) {
          for (WorkerTask task : claim.tasks) {
            task.progress()
                .filter(some -> progress.size() < MAX_REPORTS)
                .ifPresent(some -> progress.put(ClaimedPosition.of(task.decodedReceipt()), some));
          }
        }
      }
      return progress;
    }

    private void renew() {
      if (ports.loop().now().isBefore(nextDue()) && !isOutdated()) {
        alarm.runBy(nextDue());
      } else {
        write();
      }
    }

    void write() {
      alarm.cancel();
      MonotonicTime began = ports.loop().now();

      Map<ClaimedPosition, Progress> progress = progress();
      List<ClaimTasks> listed = List.copyOf(claims.values());
      Duration term = listed.stream().map(c -> c.visibility).min(Duration::compareTo).orElseThrow();
      Positions tokens = Positions.of(claims.keySet().stream().mapToLong(token -> token));
      int format = shard.state().settings().format();
      writing = true;
      Futures.when(
          file.write(
              new WorkerLease(
                  format, ++writes, TimeWindow.lasting(term, ports.now()), tokens, progress)),
          landed -> {
            if (landed) {
              writtenFormat = format;
              reported = progress;
              listed.forEach(claim -> claim.renewBy = began.plus(term.dividedBy(2)));
            }
            written(landed);
          },
          failure -> {
            if (failures == 0) {
              background.report(failure);
            }
            written(false);
          });
    }

    private void written(boolean landed) {
      writing = false;
      failures = landed ? 0 : failures + 1;
      if (claims.isEmpty()) {
        end();
        return;
      }
      alarm.runBy(landed ? nextDue() : ports.loop().now().plus(ports.backoff(failures)));
      Futures.when(shard.current(), this::findLost, onUnreadable);
    }

    /** A lease can only keep a claim. Whether it was lost all the same, the manifest alone says. */
    void findLost(ManifestState state) {
      Map<Long, Positions> held = new HashMap<>();
      state
          .holds()
          .forEach(
              (hold, positions) -> {
                if (hold.status() instanceof Hold.Claimed claimed) {
                  held.merge(claimed.token(), positions, Positions::plus);
                }
              });
      List<WorkerTask> lost = new ArrayList<>();
      claims.forEach(
          (token, claim) -> {
            Positions still = held.getOrDefault(token, Positions.NONE);
            claim.tasks.stream()
                // A coordinator may have granted it after this manifest was read.
                .filter(task -> token < state.nextToken())
                .filter(
                    task -> !task.isDecided() && !still.contains(task.decodedReceipt().position()))
                .forEach(lost::add);
          });
      if (!lost.isEmpty()) {
        onLost.accept(lost);
      }
    }

    /** After an upgrade the lease keeps nothing until it is written again. */
    private boolean isOutdated() {
      return writtenFormat > 0 && writtenFormat < shard.state().settings().format();
    }

    private void renewIfOutdated() {
      if (isOutdated() && !writing && failures == 0) {
        alarm.runSoon();
      }
    }

    private MonotonicTime nextDue() {
      return claims.values().stream()
          .map(claim -> claim.renewBy)
          .reduce(MonotonicTime::min)
          .orElseThrow();
    }

    private void end() {
      alarm.cancel();
      renewals.remove(name);
      shard.unwatch(onNews);
      if (writes > 0) {
        background.run(shard.delete(List.of(name.lease())));
      }
    }
  }
}
