package io.okuri.cli;

import static java.util.Objects.requireNonNullElse;
import static java.util.concurrent.TimeUnit.MILLISECONDS;

import io.okuri.Durations;
import io.okuri.Handler;
import io.okuri.Job;
import io.okuri.PermanentFailureException;
import io.okuri.RetryLaterException;
import java.io.IOException;
import java.time.Duration;
import java.util.OptionalInt;
import java.util.Set;
import java.util.concurrent.CompletableFuture;
import java.util.concurrent.Executor;
import java.util.concurrent.ExecutorService;
import java.util.concurrent.Executors;
import org.jspecify.annotations.Nullable;

/**
 * Runs a program for each job, and turns the way it ended into the job's outcome. The worker
 * interrupts the thread of a job that it cancels, which ends the program.
 */
final class CommandHandler implements Handler<Job>, AutoCloseable {
  /** EX_DATAERR of sysexits.h. */
  private static final int PERMANENT = 65;

  /** The exit codes of a death by SIGHUP, SIGINT and SIGTERM. */
  private static final Set<Integer> SIGNALLED = Set.of(129, 130, 143);

  /** How much later than its commands the worker may notice a signal that was sent to them all. */
  private static final Duration SIGNAL_LAG = Duration.ofSeconds(1);

  /** Far longer than it takes to end a child, unless standard error is blocked. */
  private static final Duration CLOSING = Duration.ofSeconds(30);

  private final Program program;
  private final Duration timeout;
  private final Shell shell;
  private final CompletableFuture<Void> stop;
  private final ExecutorService jobs = daemons("okuri-cli-job");
  private final ExecutorService pipes = daemons("okuri-cli-pipe");
  private volatile @Nullable IOException startFailure;

  /** {@code stop} completes when the worker is to stop. This handler may complete it too. */
  CommandHandler(Program program, Duration timeout, Shell shell, CompletableFuture<Void> stop) {
    this.program = program;
    this.timeout = timeout;
    this.shell = shell;
    this.stop = stop;
  }

  /** Where the worker must run this handler, so that {@link #close} can reach every command. */
  Executor threads() {
    return jobs;
  }

  /** Whether the program has started every time. */
  boolean couldStart() {
    return startFailure == null;
  }

  @Override
  public void handle(Job job) throws InterruptedException, FailedAttempt {
    Child child = new Child(start(job), job.body(), shell.err(), pipes);
    OptionalInt exit;
    try {
      exit = child.await(timeout);
    } catch (InterruptedException cancelled) {
      tell(job, "its command was ended, since the worker stopped or lost the message");
      throw cancelled;
    }
    if (exit.isEmpty()) {
      throw new FailedAttempt(report(job, "timed out after " + Durations.format(timeout), child));
    }
    int code = exit.getAsInt();
    if (code == PERMANENT) {
      throw new PermanentFailureException(report(job, "exit " + code, child));
    }
    if (SIGNALLED.contains(code) && isStopping()) {
      // Ctrl-C goes to the terminal's whole process group, which is no fault of the message.
      throw new RetryLaterException(Duration.ZERO);
    }
    if (code != 0) {
      throw new FailedAttempt(report(job, "exit " + code, child));
    }
  }

  /**
   * Ends the commands that still run, and waits for that.
   *
   * @throws Failure if the program could not be started
   */
  @Override
  public void close() {
    jobs.shutdownNow();
    try {
      jobs.awaitTermination(CLOSING.toMillis(), MILLISECONDS);
    } catch (InterruptedException e) {
      Thread.currentThread().interrupt();
    }
    pipes.shutdown();
    IOException failure = startFailure;
    if (failure != null) {
      throw program
          .cannotStart(String.valueOf(requireNonNullElse(failure.getCause(), failure).getMessage()))
          .and("Check the program, and any #! line in it. No attempt was spent");
    }
  }

  private Process start(Job job) {
    try {
      return program.start(job);
    } catch (PermanentFailureException e) {
      tell(job, String.valueOf(e.getMessage()));
      throw e;
    } catch (IOException e) {
      startFailure = e;
      stop.complete(null);
      throw new RetryLaterException(Duration.ZERO);
    }
  }

  private boolean isStopping() {
    return stop.thenApply(requested -> true)
        .completeOnTimeout(false, SIGNAL_LAG.toMillis(), MILLISECONDS)
        .join();
  }

  /** Tells the user of a failed attempt, and gives the error that its dead letter would keep. */
  private String report(Job job, String outcome, Child child) {
    tell(job, outcome);
    String lastWords = child.lastWords();
    return lastWords.isEmpty() ? outcome : outcome + ": " + lastWords;
  }

  private void tell(Job job, String outcome) {
    shell.tell("message " + job.id() + ", attempt " + job.attempt() + ": " + outcome);
  }

  private static ExecutorService daemons(String name) {
    return Executors.newCachedThreadPool(
        task -> {
          Thread thread = new Thread(task, name);
          thread.setDaemon(true);
          return thread;
        });
  }

  /** An attempt that may be made again. */
  static final class FailedAttempt extends Exception {
    FailedAttempt(String error) {
      super(error);
    }

    /** This is what a dead letter keeps, where a Java class's name would only puzzle. */
    @Override
    @SuppressWarnings("OverrideThrowableToString")
    public String toString() {
      return String.valueOf(getMessage());
    }
  }
}
