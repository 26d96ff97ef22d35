package io.okuri.cli.work;

import static java.util.Objects.requireNonNullElse;
import static java.util.concurrent.TimeUnit.MILLISECONDS;

import io.okuri.Durations;
import io.okuri.Handler;
import io.okuri.Job;
import io.okuri.PermanentFailureException;
import io.okuri.RetryLaterException;
import io.okuri.cli.console.CallerEnvironment;
import io.okuri.cli.console.CommandFailure;
import io.okuri.cli.console.ExitCode;
import java.io.IOException;
import java.lang.ProcessBuilder.Redirect;
import java.time.Duration;
import java.util.Optional;
import java.util.OptionalInt;
import java.util.Set;
import java.util.concurrent.CompletableFuture;
import java.util.concurrent.Executor;
import java.util.concurrent.ExecutorService;
import java.util.concurrent.Executors;
import java.util.concurrent.RejectedExecutionException;
import java.util.concurrent.ThreadFactory;
import java.util.concurrent.atomic.AtomicBoolean;
import java.util.concurrent.atomic.AtomicReference;
import org.jspecify.annotations.Nullable;

/**
 * Runs a program for each job, and turns the way it ended into the job's outcome. The worker
 * interrupts the thread of a job that it cancels, which ends the program. The job has then
 * succeeded only if the program still exits with 0.
 */
final class ProgramHandler implements Handler<Job>, AutoCloseable {
  /** EX_DATAERR of sysexits.h. */
  private static final int PERMANENT = 65;

  /** EX_TEMPFAIL of sysexits.h. */
  private static final int TEMPORARY = 75;

  /** The exit codes of a death by SIGHUP, SIGINT and SIGTERM. */
  private static final Set<Integer> SIGNALLED = Set.of(129, 130, 143);

  /** How much later than its commands the worker may notice a signal that was sent to them all. */
  private static final Duration SIGNAL_LAG = Duration.ofSeconds(1);

  /** Far longer than it takes to end a child. */
  private static final Duration CLOSING = Duration.ofSeconds(30);

  /** How long a stop waits to say something, since standard error may be blocked. */
  private static final Duration NOTICE = Duration.ofSeconds(1);

  /** A job does not say which of these it was. */
  private static final String ENDED =
      "its command was ended, since the job was cancelled, or the worker stopped or lost it";

  private final JobProgram program;
  private final Duration timeout;
  private final boolean outputIsResult;
  private final Optional<RetryLaterException> onTemporaryFailure;
  private final CompletableFuture<Void> stop;
  private final ExecutorService jobs;
  private final ExecutorService pipes;
  private final WorkerOutputs outputs;
  private final AtomicBoolean warnedOfPipes = new AtomicBoolean();

  /** The first failure that was the worker's own, and no message's. */
  private final AtomicReference<@Nullable CommandFailure> trouble = new AtomicReference<>();

  /** {@code stop} completes when the worker is to stop. This handler may complete it too. */
  ProgramHandler(
      JobProgram program,
      Duration timeout,
      boolean outputIsResult,
      Optional<RetryLaterException> onTemporaryFailure,
      CallerEnvironment caller,
      CompletableFuture<Void> stop,
      ThreadFactory threads) {
    this.program = program;
    this.timeout = timeout;
    this.outputIsResult = outputIsResult;
    this.onTemporaryFailure = onTemporaryFailure;
    this.stop = stop;
    this.jobs = daemons("okuri-cli-job", threads);
    this.pipes = daemons("okuri-cli-pipe", threads);
    this.outputs = new WorkerOutputs(caller, this::stopFor);
  }

  /** Where the worker must run this handler, so that {@link #close} can reach every command. */
  Executor threads() {
    return job -> {
      try {
        jobs.execute(job);
      } catch (OutOfMemoryError e) {
        stopFor(exhausted(e));
        throw new RejectedExecutionException(e); // The worker gives the message back.
      }
    };
  }

  /** Whether the worker is stopping for a failure of its own. */
  boolean isInTrouble() {
    return trouble.get() != null;
  }

  /** Tells the user something without letting a stalled reader hold up a stop. */
  void tellWhileStopping(String message) {
    CompletableFuture.runAsync(() -> outputs.tell(message), pipes)
        .completeOnTimeout(null, NOTICE.toMillis(), MILLISECONDS)
        .join();
  }

  @Override
  public void handle(Job job) throws InterruptedException, FailedAttempt {
    if (isInTrouble()) {
      throw giveBack();
    }
    try {
      run(job);
    } catch (InterruptedException cancelled) {
      tellWhileStopping(about(job, ENDED));
      throw cancelled;
    } catch (OutOfMemoryError e) {
      stopFor(exhausted(e));
      throw giveBack();
    }
  }

  private void run(Job job) throws InterruptedException, FailedAttempt {
    ResultBuffer result = new ResultBuffer();
    OutputCopier out = new OutputCopier(outputIsResult ? result : outputs::writeOut);
    OutputCopier err = new OutputCopier(outputs::writeErr);
    OptionalInt exit = await(job, start(job, out, err), result);
    result.throwIfOutOfMemory();
    if (result.isTooLarge()) {
      throw new PermanentFailureException(
          report(job, "its output is over the limit of 16 MiB for a result", err));
    }
    if (out.lostOutput()) {
      // The output may be the job's whole result, so even a success has to run again.
      throw giveBack();
    }
    if (exit.isEmpty()) {
      throw new FailedAttempt(report(job, "timed out after " + Durations.format(timeout), err));
    }
    int code = exit.getAsInt();
    if (code == PERMANENT) {
      throw new PermanentFailureException(report(job, "exit " + code, err));
    }
    if (code == TEMPORARY && onTemporaryFailure.isPresent()) {
      outputs.tell(
          about(
              job,
              "exit 75, so "
                  + job.queue()
                  + " is held back for "
                  + Durations.format(onTemporaryFailure.get().delay())));
      throw onTemporaryFailure.get();
    }
    if (SIGNALLED.contains(code) && isStopping()) {
      // Ctrl-C goes to the terminal's whole process group, which is no fault of the message.
      throw giveBack();
    }
    if (code != 0) {
      throw new FailedAttempt(report(job, "exit " + code, err));
    }
    if (outputIsResult) {
      job.setResult(result.toBytes());
    }
  }

  private OptionalInt await(Job job, ChildProcess command, ResultBuffer result)
      throws InterruptedException {
    try {
      return command.await(timeout, result::isIncomplete);
    } catch (InterruptedException e) {
      if (!job.isCancelled() || !command.hasSucceeded()) {
        throw e;
      }
      tellWhileStopping(about(job, ENDED + ". It still exited with 0"));
      return OptionalInt.of(0);
    }
  }

  /**
   * Ends the commands that still run, and waits for that.
   *
   * @throws CommandFailure if the worker stopped for a failure of its own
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
    CommandFailure failure = trouble.get();
    if (failure != null) {
      throw failure;
    }
  }

  private ChildProcess start(Job job, OutputCopier out, OutputCopier err)
      throws InterruptedException {
    try {
      Redirect output = outputIsResult ? Redirect.PIPE : outputs.commandOutput();
      ProcessBuilder command = program.commandFor(job).redirectOutput(output);
      byte[] body = job.body();
      return new ChildProcess(command, body, filesFor(body), out, err, pipes);
    } catch (PermanentFailureException e) {
      outputs.tell(about(job, String.valueOf(e.getMessage())));
      throw e;
    } catch (IOException e) {
      stopFor(
          program
              .cannotStart(String.valueOf(requireNonNullElse(e.getCause(), e).getMessage()))
              .and(
                  "Check the program, any #! line in it, and the limits on processes and open"
                      + " files. No attempt was spent"));
      throw giveBack();
    }
  }

  /** Gives null where there can be none, as in a container with a read-only file system. */
  private @Nullable JobFiles filesFor(byte[] body) throws InterruptedException {
    try {
      return JobFiles.create(body);
    } catch (IOException e) {
      if (!warnedOfPipes.getAndSet(true)) {
        outputs.tell(
            ("warning: cannot make temporary files and FIFOs (%s), so a process that a command"
                    + " leaves in the background may die of SIGPIPE. Install mkfifo, or name a"
                    + " writable directory with JAVA_OPTS=-Djava.io.tmpdir=DIR")
                .formatted(e.getMessage()));
      }
      return null;
    }
  }

  private void stopFor(CommandFailure failure) {
    trouble.compareAndSet(null, failure);
    stop.complete(null);
  }

  private static CommandFailure exhausted(OutOfMemoryError e) {
    return new CommandFailure(ExitCode.FAILURE, "out of threads or memory: " + e.getMessage(), e)
        .and("Lower --concurrency, or raise the limit. No attempt was spent");
  }

  /** Spends no attempt. */
  private static RetryLaterException giveBack() {
    return new RetryLaterException(Duration.ZERO);
  }

  private boolean isStopping() {
    return stop.thenApply(requested -> true)
        .completeOnTimeout(false, SIGNAL_LAG.toMillis(), MILLISECONDS)
        .join();
  }

  /** Tells the user of a failed attempt, and gives the error that its dead letter would keep. */
  private String report(Job job, String outcome, OutputCopier err) {
    outputs.tell(about(job, outcome));
    String lastWords = err.lastWords();
    return lastWords.isEmpty() ? outcome : outcome + ": " + lastWords;
  }

  private static String about(Job job, String outcome) {
    return "message " + job.id() + ", attempt " + job.attempt() + ": " + outcome;
  }

  private static ExecutorService daemons(String name, ThreadFactory threads) {
    return Executors.newCachedThreadPool(
        task -> {
          Thread thread = threads.newThread(task);
          thread.setName(name);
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
