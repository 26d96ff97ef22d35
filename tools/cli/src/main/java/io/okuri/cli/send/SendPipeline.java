package io.okuri.cli.send;

import static java.util.Objects.requireNonNullElse;

import io.okuri.Message;
import io.okuri.MessageQueue;
import io.okuri.SendResult;
import io.okuri.UnknownOutcomeException;
import io.okuri.cli.console.CommandFailure;
import io.okuri.cli.console.ExitCode;
import io.okuri.cli.console.HumanText;
import io.okuri.cli.console.ProgressLine;
import io.okuri.cli.console.StandardOutput;
import java.util.List;
import java.util.Optional;
import java.util.concurrent.BlockingDeque;
import java.util.concurrent.CompletableFuture;
import java.util.concurrent.CompletionException;
import java.util.concurrent.LinkedBlockingDeque;
import java.util.concurrent.Semaphore;

/**
 * Streams a source into a queue, and prints each id in order once it is durable.
 *
 * <p>A feeder thread reads the source and starts the sends. The calling thread follows their
 * results, so it prints ids and notices failures even while the input is idle.
 */
final class SendPipeline {
  /** How many sends may be unprinted. The node bounds their bytes, and this their bookkeeping. */
  private static final int WINDOW = 32_768;

  /** How many messages have an id, and how many of those the queue had already. */
  record SendCounts(long sent, long repeats) {}

  /** A send that was started, or a message that could not be read, as a failed result. */
  private record Send(
      long position, Optional<String> group, CompletableFuture<SendResult> result) {}

  private final MessageSource source;
  private final MessageQueue queue;
  private final StandardOutput out;
  private final ProgressLine progress;

  /** The sends in input order, and then an empty element. */
  private final BlockingDeque<Optional<Send>> started = new LinkedBlockingDeque<>();

  private final Semaphore window = new Semaphore(WINDOW);

  /** Held while starting a send, so that none starts unseen after {@link #stopFeeding}. */
  private final Object starting = new Object();

  private volatile boolean stopped;
  private volatile boolean groupBroken;
  private long sent;
  private long repeats;
  private long lastSentPosition;

  SendPipeline(
      MessageSource source, MessageQueue queue, StandardOutput out, ProgressLine progress) {
    this.source = source;
    this.queue = queue;
    this.out = out;
    this.progress = progress;
  }

  /** Sends everything and says how many, or throws a failure that says how far it got. */
  SendCounts run() {
    Thread feeder = new Thread(this::feed, "okuri-cli-feeder");
    feeder.setDaemon(true); // Nothing can interrupt its read of standard input.
    feeder.start();
    try {
      for (Optional<Send> next = take(); next.isPresent(); next = take()) {
        print(next.get());
      }
      showResults();
      return new SendCounts(sent, repeats);
    } catch (CompletionException | CommandFailure e) {
      throw account(CommandFailure.of(e), stopFeeding());
    } finally {
      progress.reached(sent);
    }
  }

  private void print(Send send) {
    SendResult result;
    try {
      if (!send.result().isDone()) {
        showResults();
      }
      result = send.result().join();
    } catch (RuntimeException e) {
      started.addFirst(Optional.of(send)); // It still has to be accounted for.
      throw e;
    }
    countAsSent(send, result);
    out.line(result.id().toString());
    window.release();
  }

  private void feed() {
    try {
      for (Optional<Message> next = source.next(); next.isPresent(); next = source.next()) {
        window.acquireUninterruptibly();
        synchronized (starting) {
          if (stopped || groupBroken) {
            return;
          }
          started.add(Optional.of(start(next.get())));
        }
      }
    } catch (RuntimeException e) {
      started.add(
          Optional.of(
              new Send(source.position(), Optional.empty(), CompletableFuture.failedFuture(e))));
    }
    synchronized (starting) {
      if (!stopped) {
        queue.flush();
        started.add(Optional.empty());
      }
    }
  }

  /**
   * The node fails the sends that wait behind a failed one of their group, but not those that start
   * afterwards. So a failure stops the feeder at once, however far behind the printing is.
   */
  private Send start(Message message) {
    CompletableFuture<SendResult> result = queue.sendAsync(message);
    if (message.group().isPresent()) {
      result =
          result.whenComplete(
              (stored, failure) -> {
                if (failure != null) {
                  groupBroken = true;
                }
              });
    }
    return new Send(source.position(), message.group(), result);
  }

  private Optional<Send> take() {
    if (started.isEmpty()) {
      showResults();
    }
    try {
      return started.take();
    } catch (InterruptedException e) {
      Thread.currentThread().interrupt();
      throw new CommandFailure("interrupted");
    }
  }

  /** Called before every wait, so that output is prompt without a write for each line. */
  private void showResults() {
    out.flush();
    progress.reached(sent);
  }

  private void countAsSent(Send send, SendResult result) {
    sent++;
    repeats += result.repeat() ? 1 : 0;
    lastSentPosition = send.position();
  }

  /** Starts no more sends, and gives those that were started and not yet taken. */
  private List<Send> stopFeeding() {
    stopped = true;
    window.release();
    synchronized (starting) {
      queue.flush();
      return started.stream().flatMap(Optional::stream).toList();
    }
  }

  /** Waits for the unfinished sends, since where to resume depends on what became of them. */
  private CommandFailure account(CommandFailure cause, List<Send> unfinished) {
    Send firstUnsent = null;
    long mayRepeat = 0;
    ExitCode exitCode = cause.exitCode();
    FifoGapDetector gaps = new FifoGapDetector();
    for (Send send : unfinished) {
      try {
        SendResult result = send.result().join();
        if (firstUnsent == null) {
          countAsSent(send, result);
        } else if (!result.repeat()) {
          mayRepeat++;
          send.group().ifPresent(gaps::stored);
        }
      } catch (CompletionException e) {
        firstUnsent = requireNonNullElse(firstUnsent, send);
        if (e.getCause() instanceof UnknownOutcomeException unknown) {
          exitCode = ExitCode.UNKNOWN_OUTCOME;
          mayRepeat++;
          send.group().ifPresent(group -> gaps.unknown(group, unknown));
        } else {
          send.group().ifPresent(gaps::failed);
        }
      }
    }
    CommandFailure failure = new CommandFailure(exitCode, cause.getMessage(), cause);
    failure = gaps.describe().map(failure::and).orElse(failure);
    Optional<String> resume =
        source.howToResume(firstUnsent != null ? firstUnsent.position() : lastSentPosition + 1);
    if (resume.isEmpty()) {
      return sent == 0 ? failure : failure.and("The message was sent");
    }
    String again =
        mayRepeat == 0 ? "" : ", which may repeat " + HumanText.count(mayRepeat, "message");
    return failure.and(
        "%s %s sent before it%s; %s%s"
            .formatted(
                HumanText.count(sent, "message"),
                sent == 1 ? "was" : "were",
                repeats == 0 ? "" : " (" + HumanText.count(repeats, "repeat") + ")",
                resume.get(),
                again));
  }
}
