package io.okuri.engine.worker;

import io.okuri.Settlement;
import io.okuri.engine.context.NodeContext;
import io.okuri.engine.hold.ClaimedPosition;
import io.okuri.engine.jobstate.JobResult;
import io.okuri.engine.manifest.SettingsRules;
import io.okuri.engine.port.CoalescingTimer;
import io.okuri.engine.port.Futures;
import io.okuri.engine.port.MonotonicTime;
import io.okuri.engine.queue.OpenQueue;
import io.okuri.engine.transition.Settle;
import java.time.Duration;
import java.util.ArrayList;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.concurrent.CompletableFuture;
import java.util.function.Consumer;

/**
 * Commits a worker's verdicts, and tries again for as long as the worker runs.
 *
 * <p>A FIFO shard's acks go one batch at a time, so that a message is never acked before the one
 * ahead of it. Elsewhere nobody waits for an ack, unless a limit counts what is in flight, so it
 * waits for a commit to ride in. Other verdicts go separately, because they may have to wait for
 * room that acks make.
 */
final class SettlementBatcher {
  /** Verdicts gather for this long before they are proposed, to be a few proposals and not many. */
  private static final Duration GATHERING = Duration.ofMillis(2);

  /** The same, while earlier acks are waiting for a ride. */
  private static final Duration GATHERING_MORE = Duration.ofMillis(25);

  /** For each shard: about a second's worth, since a commit takes only so many records. */
  private static final int UNCOMMITTED_RECORDS = 8192;

  private record Kind(int shard, boolean acks) {}

  private final OpenQueue queue;
  private final NodeContext node;
  private final boolean endless;
  private final Consumer<WorkerTask> onStaleAck;
  private final Consumer<List<WorkerTask>> onSettled;
  private final Consumer<RuntimeException> onFailure;
  private final Map<Kind, Channel> channels = new LinkedHashMap<>();
  private boolean hurried;
  private long resultBytes;
  private int uncommitted;

  /** A worker that is not {@code endless} waits for its acks, to find out whether it is done. */
  SettlementBatcher(
      OpenQueue queue,
      boolean endless,
      Consumer<WorkerTask> onStaleAck,
      Consumer<List<WorkerTask>> onSettled,
      Consumer<RuntimeException> onFailure) {
    this.queue = queue;
    this.endless = endless;
    this.node = queue.node();
    this.onStaleAck = onStaleAck;
    this.onSettled = onSettled;
    this.onFailure = onFailure;
  }

  void settle(WorkerTask task, Settle.Verdict verdict) {
    resultBytes += task.resultBytes();
    uncommitted++;
    Kind kind = new Kind(task.decodedReceipt().shard(), verdict instanceof Settle.Ack);
    channels.computeIfAbsent(kind, Channel::new).add(verdict, List.of(task));
  }

  /** Whether so many results or records wait to be stored that no more jobs should start. */
  boolean isBackedUp() {
    return resultBytes >= node.limits().prefetchBytes()
        || (uncommitted >= UNCOMMITTED_RECORDS * queue.shards().size()
            && queue.shards().get(0).state().settings().keep().isPresent());
  }

  /** Ends all lingering, now and from now on. */
  void hurry() {
    hurried = true;
    queue.shards().forEach(shard -> shard.hurry());
  }

  /** Gives up what has not been committed. Those claims expire. */
  void abandon() {
    channels.values().forEach(Channel::abandon);
  }

  private final class Channel {
    private final CoalescingTimer alarm = new CoalescingTimer(node.loop(), this::send);
    private Map<Settle.Verdict, List<WorkerTask>> waiting = new LinkedHashMap<>();
    private final Kind kind;
    private int sending;
    private boolean abandoned;
    private int failures;
    private MonotonicTime restingUntil = node.loop().now();

    /** Each batch with large results is an upload, so those are a linger apart, as sends' are. */
    private MonotonicTime nextUpload = restingUntil;

    Channel(Kind kind) {
      this.kind = kind;
    }

    void add(Settle.Verdict verdict, List<WorkerTask> tasks) {
      waiting.computeIfAbsent(verdict, unseen -> new ArrayList<>()).addAll(tasks);
      if (!abandoned && (sending == 0 || (rides() && failures == 0))) {
        MonotonicTime gathered =
            node.loop().now().plus(sending == 0 ? GATHERING : GATHERING_MORE).max(restingUntil);
        alarm.runBy(rides() && !hurried ? gathered.max(nextUpload) : gathered);
      }
    }

    private boolean rides() {
      return kind.acks() && endless && !isAwaited();
    }

    /**
     * In a FIFO queue the rest of a group waits for a verdict, and under a limit the next message
     * does.
     */
    private boolean isAwaited() {
      return queue.isFifo()
          || SettingsRules.limitsInFlight(queue.shards().get(kind.shard()).state().settings());
    }

    void abandon() {
      abandoned = true;
      alarm.cancel();
    }

    private void send() {
      Map<Settle.Verdict, List<WorkerTask>> batch = waiting;
      waiting = new LinkedHashMap<>();
      sending++;
      Futures.when(
          Futures.each(batch.entrySet(), entry -> send(entry.getKey(), entry.getValue())),
          settled -> {
            failures = 0;
            sent(Duration.ZERO);
          },
          failure -> {
            onFailure.accept(failure);
            sent(node.ports().backoff(++failures));
          });
    }

    /** Sending a verdict twice is harmless: the second finds its receipt stale. */
    private CompletableFuture<List<Settlement>> send(
        Settle.Verdict verdict, List<WorkerTask> tasks) {
      // The next suspects wait for this too.
      boolean awaited = isAwaited() || tasks.stream().anyMatch(task -> task.grant().suspect());
      Duration linger =
          hurried || awaited
              ? Duration.ZERO
              : rides() ? queue.shards().get(kind.shard()).rideWait() : node.options().linger();
      return queue
          .settle(
              tasks.stream().map(task -> task.decodedReceipt()).toList(),
              verdict instanceof Settle.Ack ? ackOf(tasks) : verdict,
              linger)
          .whenComplete(
              (results, failure) -> {
                if (failure == null) {
                  for (int i = 0; i < tasks.size(); i++) {
                    if (verdict instanceof Settle.Ack && results.get(i) == Settlement.STALE) {
                      onStaleAck.accept(tasks.get(i));
                    }
                  }
                  resultBytes -= tasks.stream().mapToLong(WorkerTask::resultBytes).sum();
                  uncommitted -= tasks.size();
                  onSettled.accept(tasks);
                } else {
                  add(verdict, tasks);
                }
              });
    }

    private Settle.Ack ackOf(List<WorkerTask> tasks) {
      Map<ClaimedPosition, JobResult> results = new LinkedHashMap<>();
      for (WorkerTask task : tasks) {
        task.result()
            .ifPresent(
                result ->
                    results.put(
                        ClaimedPosition.of(task.decodedReceipt()), new JobResult.Inline(result)));
        if (task.resultBytes() > node.limits().smallResultBytes()) {
          nextUpload = node.loop().now().plus(node.options().linger());
        }
      }
      return new Settle.Ack(results, false);
    }

    private void sent(Duration pause) {
      sending--;
      alarm.cancel();
      restingUntil = node.loop().now().plus(pause);
      if (!waiting.isEmpty() && !abandoned) {
        alarm.runBy(rides() && !hurried ? restingUntil.max(nextUpload) : restingUntil);
      }
    }
  }
}
