package io.okuri.cli;

import static java.nio.charset.StandardCharsets.UTF_8;
import static java.util.concurrent.TimeUnit.MILLISECONDS;

import java.io.IOException;
import java.io.InputStream;
import java.io.OutputStream;
import java.io.PrintStream;
import java.time.Duration;
import java.util.Arrays;
import java.util.List;
import java.util.OptionalInt;
import java.util.concurrent.CompletableFuture;
import java.util.concurrent.Executor;
import java.util.stream.Stream;

/** A running command: feeds it, passes on its standard error, and sees that it ends. */
final class Child {
  /** Between SIGTERM and SIGKILL. */
  private static final Duration GRACE = Duration.ofSeconds(2);

  /** A process that it left in the background may hold its standard error open for ever. */
  private static final Duration LAST_WORDS = Duration.ofSeconds(1);

  /** With the exit code, this fits the 500 characters of a dead letter's error. */
  private static final int TAIL_BYTES = 450;

  private final Process process;
  private final CompletableFuture<Void> relayed;

  /** Replaced, never changed. */
  private volatile byte[] tail = {};

  /** Each pipe gets a thread of {@code pipes}, since the command may leave either one blocked. */
  Child(Process process, byte[] input, PrintStream err, Executor pipes) {
    this.process = process;
    pipes.execute(() -> feed(input));
    this.relayed = CompletableFuture.runAsync(() -> relay(err), pipes);
  }

  /**
   * Gives its exit code, or nothing if it ran out of time. Whichever way this returns or throws,
   * the command has ended.
   */
  OptionalInt await(Duration timeout) throws InterruptedException {
    try {
      return process.waitFor(timeout.toMillis(), MILLISECONDS)
          ? OptionalInt.of(process.exitValue())
          : OptionalInt.empty();
    } finally {
      if (process.isAlive()) {
        end();
      }
      awaitUninterruptibly(Stream.of(relayed), LAST_WORDS);
    }
  }

  /** The end of what it wrote to standard error. */
  String lastWords() {
    byte[] bytes = tail;
    String text = new String(bytes, UTF_8).strip();
    // The cut may have fallen inside a character.
    return bytes.length < TAIL_BYTES ? text : "..." + text.replaceFirst("^\uFFFD+", "");
  }

  private void feed(byte[] input) {
    try (OutputStream in = process.getOutputStream()) {
      in.write(input);
    } catch (IOException closed) {
      // It need not read its input. Its exit code says how it did.
    }
  }

  private void relay(PrintStream err) {
    byte[] chunk = new byte[8192];
    try (InputStream in = process.getErrorStream()) {
      for (int count = in.read(chunk); count >= 0; count = in.read(chunk)) {
        byte[] before = tail;
        byte[] all = Arrays.copyOf(before, before.length + count);
        System.arraycopy(chunk, 0, all, before.length, count);
        tail = Arrays.copyOfRange(all, Math.max(0, all.length - TAIL_BYTES), all.length);
        err.write(chunk, 0, count);
      }
    } catch (IOException closed) {
      // There is no more to pass on.
    }
  }

  private void end() {
    // Listed first, since a process whose parent has died is no longer anyone's descendant.
    List<ProcessHandle> family = withDescendants(Stream.of(process.toHandle()));
    family.forEach(ProcessHandle::destroy);
    awaitUninterruptibly(family.stream().map(ProcessHandle::onExit), GRACE);
    withDescendants(family.stream().filter(ProcessHandle::isAlive))
        .forEach(ProcessHandle::destroyForcibly);
    awaitUninterruptibly(Stream.of(process.toHandle().onExit()), GRACE);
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
