package io.okuri.cli.work;

import static java.util.concurrent.TimeUnit.MILLISECONDS;
import static java.util.concurrent.TimeUnit.NANOSECONDS;

import java.io.IOException;
import java.io.InputStream;
import java.io.OutputStream;
import java.time.Duration;
import java.util.List;
import java.util.OptionalInt;
import java.util.concurrent.CompletableFuture;
import java.util.concurrent.CountDownLatch;
import java.util.concurrent.Executor;
import java.util.function.BooleanSupplier;
import java.util.function.Consumer;
import java.util.stream.Stream;
import org.jspecify.annotations.Nullable;

/** A running command: connects its streams, and makes sure that it ends. */
final class ChildProcess {
  /** Between SIGTERM and SIGKILL. */
  private static final Duration GRACE = Duration.ofSeconds(2);

  /** A process that it left in the background may hold its outputs open for ever. */
  private static final Duration LAST_WORDS = Duration.ofMillis(250);

  /** Keeps a wait from spinning when a stall has stopped the clock just short of the timeout. */
  private static final Duration SHORTEST_WAIT = Duration.ofMillis(10);

  /** How often a wait asks whether the command is still wanted. */
  private static final Duration LONGEST_WAIT = Duration.ofMillis(250);

  private final OutputCopier out;
  private final OutputCopier err;
  private final @Nullable JobFiles files;
  private final CountDownLatch relayed = new CountDownLatch(2);
  private final Process process;

  /** Whether it was ended for its timeout or as unwanted, which no exit code makes up for. */
  private boolean abandoned;

  /**
   * Starts a command. Its threads start first, so that a lack of them leaves nothing running.
   *
   * @param files its streams, or null to use Java's own pipes and feed it {@code input}
   */
  ChildProcess(
      ProcessBuilder command,
      byte[] input,
      @Nullable JobFiles files,
      OutputCopier out,
      OutputCopier err,
      Executor threads)
      throws IOException {
    this.out = out;
    this.err = err;
    this.files = files;
    CompletableFuture<@Nullable Process> started = new CompletableFuture<>();
    try {
      if (files != null) {
        files.attachTo(command);
        threads.execute(() -> copy(files.out(), out));
        threads.execute(() -> copy(files.err(), err));
      } else {
        threads.execute(once(started, p -> copy(p.getInputStream(), out)));
        threads.execute(once(started, p -> copy(p.getErrorStream(), err)));
        threads.execute(once(started, p -> feed(p, input)));
      }
      process = command.start();
      started.complete(process);
    } catch (Throwable e) {
      started.complete(null);
      if (files != null) {
        files.discard();
      }
      throw e;
    }
    if (files != null) {
      files.connected();
    }
  }

  /**
   * Gives its exit code, or nothing if it ran out of time or became {@code unwanted}, once its
   * output has been passed on. Whichever way this returns or throws, the command has ended.
   */
  OptionalInt await(Duration timeout, BooleanSupplier unwanted) throws InterruptedException {
    try {
      OptionalInt exit = awaitExit(timeout, unwanted);
      while (!relayed.await(LAST_WORDS.toMillis(), MILLISECONDS)) {
        if (files != null) {
          files.cutShort();
        } else if (!out.isWriting() && !err.isWriting()) {
          break;
        }
      }
      return exit;
    } catch (InterruptedException cancelled) {
      if (files != null) {
        files.cutShort();
      }
      relayed.await(GRACE.toMillis(), MILLISECONDS);
      throw cancelled;
    }
  }

  /** After an interrupted wait: whether it still exited with 0, with all its output passed on. */
  boolean hasSucceeded() {
    return !abandoned && !process.isAlive() && process.exitValue() == 0 && relayed.getCount() == 0;
  }

  /** Time for which a stalled reader held its output up is not the command's own. */
  private OptionalInt awaitExit(Duration timeout, BooleanSupplier unwanted)
      throws InterruptedException {
    long deadline = System.nanoTime() + timeout.toNanos();
    try {
      for (long left = timeout.toNanos(); left > 0 && !unwanted.getAsBoolean(); ) {
        long wait = Math.min(Math.max(left, SHORTEST_WAIT.toNanos()), LONGEST_WAIT.toNanos());
        if (process.waitFor(wait, NANOSECONDS)) {
          return OptionalInt.of(process.exitValue());
        }
        left = deadline + out.stalledNanos() + err.stalledNanos() - System.nanoTime();
      }
      abandoned = true;
      return OptionalInt.empty();
    } finally {
      if (process.isAlive()) {
        end();
      }
    }
  }

  private void copy(InputStream in, OutputCopier copier) {
    copier.copy(in);
    relayed.countDown();
  }

  /** A task that waits for the process, and does nothing if there is to be none. */
  private static Runnable once(
      CompletableFuture<@Nullable Process> started, Consumer<Process> task) {
    return () -> {
      Process process = started.join();
      if (process != null) {
        task.accept(process);
      }
    };
  }

  private static void feed(Process process, byte[] input) {
    try (OutputStream in = process.getOutputStream()) {
      in.write(input);
    } catch (IOException closed) {
      // It need not read its input. Its exit code says how it did.
    }
  }

  private void end() {
    // Listed first, since a process whose parent has died is no longer anyone's descendant.
    List<ProcessHandle> family = withDescendants(Stream.of(process.toHandle()));
    family.forEach(ProcessHandle::destroy);
    try {
      awaitUninterruptibly(family.stream().map(ProcessHandle::onExit), GRACE);
    } finally { // The wait takes threads, which may have run out.
      withDescendants(family.stream().filter(ProcessHandle::isAlive))
          .forEach(ProcessHandle::destroyForcibly);
    }
    awaitUninterruptibly(Stream.of(process.onExit()), GRACE);
  }

  /** Parents come first, so that a script does not go on to its next step. */
  private static List<ProcessHandle> withDescendants(Stream<ProcessHandle> parents) {
    return parents.flatMap(p -> Stream.concat(Stream.of(p), p.descendants())).distinct().toList();
  }

  private static void awaitUninterruptibly(Stream<CompletableFuture<?>> events, Duration limit) {
    CompletableFuture.allOf(events.toArray(CompletableFuture<?>[]::new))
        .completeOnTimeout(null, limit.toMillis(), MILLISECONDS)
        .join();
  }
}
