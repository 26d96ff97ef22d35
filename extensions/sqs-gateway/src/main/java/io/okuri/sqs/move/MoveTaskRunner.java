package io.okuri.sqs.move;

import static java.util.Objects.requireNonNull;

import io.okuri.MessageQueue;
import io.okuri.OkuriException;
import io.okuri.QueueName;
import io.okuri.QueueOptions;
import io.okuri.QueueSettings;
import io.okuri.RedriveOptions;
import io.okuri.sqs.move.MoveTask.Progress;
import io.okuri.sqs.move.MoveTask.Status;
import io.okuri.sqs.protocol.ErrorTranslator;
import io.okuri.sqs.protocol.SqsError;
import java.time.Duration;
import java.time.Instant;
import java.time.InstantSource;
import java.util.List;
import java.util.Optional;
import java.util.UUID;
import java.util.concurrent.ExecutionException;
import java.util.concurrent.ExecutorService;
import java.util.concurrent.Executors;
import java.util.concurrent.Future;
import java.util.concurrent.Semaphore;
import java.util.concurrent.TimeUnit;
import java.util.concurrent.TimeoutException;
import java.util.concurrent.atomic.AtomicInteger;
import java.util.concurrent.atomic.AtomicLong;

/** Runs this gateway's tasks. Each has one thread that redrives, and one that reports on it. */
public final class MoveTaskRunner implements AutoCloseable {
  /** How many of a queue's tasks SQS remembers. */
  public static final int KEPT = 10;

  private static final int MAX_RUNNING = 100;
  private static final int LAST_REPORT_TRIES = 3;
  private static final Duration REPORT_INTERVAL = Duration.ofSeconds(1);

  private final InstantSource clock;
  private final ErrorTranslator errors;
  private final Semaphore room = new Semaphore(MAX_RUNNING);
  private final ExecutorService threads;

  public MoveTaskRunner(InstantSource clock, ErrorTranslator errors) {
    this.clock = clock;
    this.errors = errors;
    AtomicInteger count = new AtomicInteger();
    this.threads =
        Executors.newCachedThreadPool(
            task -> new Thread(task, "okuri-sqs-move-" + count.incrementAndGet()));
  }

  /** Newest first. Blocks. */
  public List<MoveTask> tasksOf(MessageQueue source) {
    return MoveTask.allIn(source.admin().settings(), clock.instant());
  }

  /** Records a task and starts it. Blocks. */
  public MoveTask start(
      MessageQueue source, Optional<QueueName> destination, Optional<Integer> rate) {
    long toMove = source.stats().ready();
    Instant now = clock.instant();
    MoveTask task =
        new MoveTask(
            UUID.randomUUID().toString(),
            destination,
            rate,
            toMove,
            now,
            new Progress(Status.RUNNING, 0, Optional.empty(), now));
    if (!room.tryAcquire()) {
      throw SqsError.THROTTLED.because("The gateway runs " + MAX_RUNNING + " tasks already.");
    }
    try {
      register(source, task);
      threads.execute(new Run(source, task)::run);
      return task;
    } catch (RuntimeException e) {
      room.release();
      throw e;
    }
  }

  /** Stops the tasks, which record that they failed. */
  @Override
  public void close() {
    threads.shutdownNow();
    try {
      threads.awaitTermination(5, TimeUnit.SECONDS);
    } catch (InterruptedException e) {
      Thread.currentThread().interrupt();
    }
  }

  /**
   * Of two gateways that race, the one that commits second sees the other's task, and withdraws.
   */
  private void register(MessageQueue source, MoveTask task) {
    List<MoveTask> others = tasksOf(source);
    if (others.stream().noneMatch(MoveTask::isActive)) {
      QueueOptions change = task.storedBy(QueueOptions.none());
      for (MoveTask old : others.stream().skip(KEPT - 1).toList()) {
        change = old.removedBy(change);
      }
      if (MoveTask.allIn(source.admin().configure(change), clock.instant()).stream()
          .noneMatch(other -> other.isActive() && !other.id().equals(task.id()))) {
        return;
      }
      source.admin().configure(task.removedBy(QueueOptions.none()));
    }
    throw SqsError.INVALID_PARAMETER.because(
        "There is already a task running for this source queue.");
  }

  private final class Run {
    private final MessageQueue source;
    private final AtomicLong moved = new AtomicLong();

    /** As it was last stored. */
    private volatile MoveTask task;

    Run(MessageQueue source, MoveTask task) {
      this.source = source;
      this.task = task;
    }

    void run() {
      try {
        finish(watch(threads.submit(this::redrive)));
      } catch (RuntimeException e) {
        errors.log(e); // The task is now silent, and so counts as failed.
      } finally {
        room.release();
      }
    }

    /** The node retries each write until its timeout, so this needs no pause of its own. */
    private void finish(Progress last) {
      for (int tries = 1; ; tries++) {
        try {
          report(last);
          return;
        } catch (OkuriException e) {
          if (tries == LAST_REPORT_TRIES || threads.isShutdown()) {
            throw e;
          }
        }
      }
    }

    private Progress redrive() {
      RedriveOptions route =
          task.destination()
              .map(queue -> RedriveOptions.to(queue.value()))
              .orElseGet(RedriveOptions::toSource);
      RedriveOptions paced = task.rate().map(route::withRate).orElse(route);
      moved.set(source.admin().redrive(paced.withProgress(ids -> moved.addAndGet(ids.size()))));
      boolean leftSome =
          task.destination().isEmpty()
              && moved.get() < task.toMove()
              && source
                  .peek()
                  .findFirst()
                  .filter(first -> first.deadLetter().isEmpty())
                  .isPresent();
      return leftSome ? failed("CouldNotDetermineMessageSource") : progress(Status.COMPLETED);
    }

    private Progress watch(Future<Progress> redrive) {
      try {
        while (!task.isSilentAt(clock.instant())) {
          try {
            return redrive.get(REPORT_INTERVAL.toMillis(), TimeUnit.MILLISECONDS);
          } catch (TimeoutException stillRunning) {
            if (reportAndSeeIfCancelled()) {
              return progress(Status.CANCELLED);
            }
          }
        }
        return failed(SqsError.UNAVAILABLE.code());
      } catch (ExecutionException e) {
        // A stop interrupts both threads, and the redrive may be the first to notice.
        return failed(
            threads.isShutdown()
                ? MoveTask.GATEWAY_LOST
                : errors.explain(requireNonNull(e.getCause())).error().code());
      } catch (InterruptedException stopping) {
        return failed(MoveTask.GATEWAY_LOST);
      } finally {
        redrive.cancel(true);
      }
    }

    private boolean reportAndSeeIfCancelled() {
      try {
        return !task.isSilentAt(clock.instant())
            && task.isCancelledIn(report(progress(Status.RUNNING)));
      } catch (OkuriException e) {
        errors.log(e);
        return false;
      }
    }

    private QueueSettings report(Progress progress) {
      MoveTask next = task.with(progress);
      QueueSettings settings = source.admin().configure(next.storedBy(QueueOptions.none()));
      task = next;
      return settings;
    }

    private Progress progress(Status status) {
      return new Progress(status, moved.get(), Optional.empty(), clock.instant());
    }

    private Progress failed(String reason) {
      return new Progress(Status.FAILED, moved.get(), Optional.of(reason), clock.instant());
    }
  }
}
