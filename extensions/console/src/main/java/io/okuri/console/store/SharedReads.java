package io.okuri.console.store;

import static java.util.concurrent.TimeUnit.MILLISECONDS;
import static java.util.concurrent.TimeUnit.SECONDS;

import io.okuri.Finding;
import io.okuri.Okuri;
import io.okuri.console.web.PageException;
import java.time.Duration;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.concurrent.ArrayBlockingQueue;
import java.util.concurrent.CompletableFuture;
import java.util.concurrent.ExecutionException;
import java.util.concurrent.ExecutorService;
import java.util.concurrent.Future;
import java.util.concurrent.RejectedExecutionException;
import java.util.concurrent.ThreadPoolExecutor;
import java.util.concurrent.TimeoutException;
import java.util.concurrent.atomic.AtomicInteger;
import java.util.function.Supplier;

/**
 * Makes the pages' calls to the store. All who ask the same thing within a few seconds share one
 * answer, so more tabs cost nothing more. No page waits long, and nothing runs unless one has
 * asked.
 */
public final class SharedReads implements AutoCloseable {
  /** As long as a page waits between its refreshes. */
  private static final Duration FRESH = Duration.ofSeconds(5);

  private static final Duration PATIENCE = Duration.ofSeconds(8);
  private static final long HEALTH_CHECK_MILLIS = 500;
  private static final int ANSWERS = 64;

  private static final class Answer {
    final CompletableFuture<?> value;
    volatile long staleAt;

    Answer(CompletableFuture<?> reading, Duration life) {
      value =
          reading.whenComplete(
              (done, failure) ->
                  staleAt = System.nanoTime() + (failure == null ? life : FRESH).toNanos());
    }

    boolean isStale() {
      return value.isDone() && System.nanoTime() - staleAt >= 0;
    }
  }

  private final Okuri node;
  private final ExecutorService threads = pool("okuri-console-call", 8, 32);

  /** Oldest first. Guarded by this. */
  private final Map<List<?>, Answer> answers = new LinkedHashMap<>();

  public SharedReads(Okuri node) {
    this.node = node;
  }

  /** Daemon threads that end when they are idle. */
  static ExecutorService pool(String name, int size, int waiting) {
    AtomicInteger count = new AtomicInteger();
    ThreadPoolExecutor pool =
        new ThreadPoolExecutor(
            size,
            size,
            30,
            SECONDS,
            new ArrayBlockingQueue<>(waiting),
            task -> {
              Thread thread = new Thread(task, name + "-" + count.incrementAndGet());
              thread.setDaemon(true);
              return thread;
            });
    pool.allowCoreThreadTimeOut(true);
    return pool;
  }

  /** The answer for a key, which must always stand for the same question. */
  public <T> T read(List<?> key, Supplier<T> question) {
    return read(key, FRESH, question);
  }

  /** For a dear question, whose answer is used for longer. */
  @SuppressWarnings("unchecked")
  public <T> T read(List<?> key, Duration life, Supplier<T> question) {
    return (T) await(answerFor(key, life, question).value, "This page keeps trying.");
  }

  /** Makes a call that is not shared. */
  public <T> T call(Supplier<T> call) {
    return await(start(call), "Try again.");
  }

  /** Makes a change, after which no earlier answer is used. */
  public <T> T change(Supplier<T> change) {
    CompletableFuture<T> made = start(change);
    try {
      return await(made, "The change may yet be made, so look before you repeat it.");
    } finally {
      made.cancel(false); // One that has not begun must not take its user by surprise later.
      forgetAll();
    }
  }

  synchronized void forgetAll() {
    answers.clear();
  }

  @Override
  public void close() {
    threads.shutdownNow();
  }

  private synchronized Answer answerFor(List<?> key, Duration life, Supplier<?> question) {
    answers.values().removeIf(Answer::isStale);
    if (answers.size() >= ANSWERS && !answers.containsKey(key)) {
      answers.remove(answers.keySet().iterator().next());
    }
    return answers.computeIfAbsent(key, unasked -> new Answer(start(question), life));
  }

  private <T> CompletableFuture<T> start(Supplier<T> call) {
    try {
      return CompletableFuture.supplyAsync(call, threads);
    } catch (RejectedExecutionException e) {
      throw new PageException(503, "The store is slow", "Too many calls are waiting for it.");
    }
  }

  private <T> T await(Future<T> answer, String advice) {
    long began = System.nanoTime();
    while (System.nanoTime() - began < PATIENCE.toNanos()) {
      try {
        return answer.get(HEALTH_CHECK_MILLIS, MILLISECONDS);
      } catch (TimeoutException slow) {
        for (Finding finding : node.health()) {
          if (finding.severity() == Finding.Severity.FAILURE) {
            throw new PageException(
                503,
                "The store is not answering",
                "From here, " + finding.detail() + ". " + advice);
          }
        }
      } catch (ExecutionException e) {
        throw e.getCause() instanceof RuntimeException cause ? cause : new IllegalStateException(e);
      } catch (InterruptedException e) {
        Thread.currentThread().interrupt();
        break;
      }
    }
    throw new PageException(503, "Still reading", "The store is taking its time. " + advice);
  }
}
