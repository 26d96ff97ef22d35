package io.okuri.spring.test;

import io.okuri.HandlerInterceptor;
import io.okuri.Job;
import io.okuri.Okuri;
import io.okuri.QueueName;
import io.okuri.RetryLaterException;
import io.okuri.Worker;
import io.okuri.local.ManualClock;
import io.okuri.spring.queue.PendingSends;
import io.okuri.spring.worker.ApplicationWorkers;
import java.time.Duration;
import java.time.Instant;
import java.util.List;
import java.util.Optional;
import java.util.concurrent.CompletionException;
import java.util.concurrent.CompletionStage;
import java.util.concurrent.CopyOnWriteArrayList;
import java.util.concurrent.atomic.AtomicInteger;
import org.jspecify.annotations.Nullable;

/**
 * Runs an application's jobs when its test says so. It comes with {@link AutoConfigureOkuri}.
 *
 * <pre>{@code
 * UUID id = documents.submit(scan);
 * tester.runDue();
 * assertThat(template.result("ocr", id, Text.class)).isPresent();
 * }</pre>
 */
public final class OkuriTester {
  private final Okuri node;
  private final ManualClock clock;
  private final ApplicationWorkers workers;
  private final Optional<PendingSends> outbox;

  OkuriTester(
      Okuri node, ManualClock clock, ApplicationWorkers workers, Optional<PendingSends> outbox) {
    this.node = node;
    this.clock = clock;
    this.workers = workers;
    this.outbox = outbox;
  }

  /**
   * Runs every job and schedule that is due, and those that they send, and returns when none is
   * left.
   *
   * @return how many jobs were run
   * @throws AssertionError if one failed or had a bad payload, with the first failure as its cause
   */
  public int runDue() {
    Run run = new Run();
    run.untilIdle();
    if (!run.failures.isEmpty()) {
      throw new AssertionError(
          run.failures.size() + " of " + run.jobs + " jobs failed: " + run.failures.get(0),
          run.failures.get(0));
    }
    return run.jobs.get();
  }

  /** As {@link #runDue}, for a test of retries or dead letters. Gives what the jobs failed with. */
  public List<Throwable> runDueAllowingFailures() {
    Run run = new Run();
    run.untilIdle();
    return List.copyOf(run.failures);
  }

  /** Moves the queues' clock on, so that delays, retries and schedules come due. */
  public void advance(Duration time) {
    clock.advance(time);
  }

  /** The time by the queues' clock. */
  public Instant now() {
    return clock.instant();
  }

  /** Discards every message, for tests that share an application. */
  public void purge() {
    outbox.ifPresent(PendingSends::drain);
    for (QueueName queue : node.queues()) {
      node.queue(queue.value()).admin().purge();
    }
  }

  private final class Run {
    final AtomicInteger jobs = new AtomicInteger();
    final List<Throwable> failures = new CopyOnWriteArrayList<>();

    void untilIdle() {
      if (outbox.filter(PendingSends::isInTransaction).isPresent()) {
        throw new IllegalStateException(
            "this test's sends wait for its transaction to commit. Drop its @Transactional");
      }
      int before;
      do {
        before = jobs.get();
        outbox.ifPresent(PendingSends::drain);
        for (Worker.Builder worker : workers.newBuilders(List.of(this::watch)).values()) {
          worker.untilIdle().run();
        }
      } while (jobs.get() > before);
    }

    private CompletionStage<?> watch(HandlerInterceptor.Call call) throws Exception {
      List<Job> batch = call.jobs();
      jobs.addAndGet(batch.size());
      try {
        return call.proceed().whenComplete((done, failure) -> note(batch, failure));
      } catch (Exception | Error failure) {
        note(batch, failure);
        throw failure;
      }
    }

    private void note(List<Job> batch, @Nullable Throwable shared) {
      Optional<Throwable> thrown =
          Optional.ofNullable(shared instanceof CompletionException ? shared.getCause() : shared);
      batch.stream()
          .flatMap(job -> job.failure().or(() -> thrown).stream())
          .filter(failure -> !(failure instanceof RetryLaterException))
          .forEach(failures::add);
    }
  }
}
