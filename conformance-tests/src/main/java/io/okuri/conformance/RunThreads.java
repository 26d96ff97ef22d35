package io.okuri.conformance;

import java.time.Duration;
import java.util.ArrayList;
import java.util.List;
import java.util.Optional;
import java.util.Set;
import java.util.concurrent.ConcurrentHashMap;
import java.util.concurrent.CountDownLatch;
import java.util.concurrent.ExecutionException;
import java.util.concurrent.ExecutorService;
import java.util.concurrent.Executors;
import java.util.concurrent.Future;
import java.util.concurrent.Phaser;
import java.util.concurrent.TimeUnit;
import java.util.concurrent.TimeoutException;
import java.util.concurrent.atomic.AtomicBoolean;
import java.util.concurrent.atomic.AtomicInteger;
import java.util.function.BiFunction;
import java.util.function.BooleanSupplier;
import java.util.function.Consumer;
import java.util.function.Function;
import java.util.function.IntFunction;
import java.util.function.Supplier;
import java.util.stream.IntStream;

/** The threads of a run. */
final class RunThreads implements AutoCloseable {
  /** How many requests are made at a time where they need not race. */
  private static final int WIDTH = 16;

  private static final Duration STAGGER = Duration.ofMillis(150);
  private static final Duration GRACE = Duration.ofSeconds(5);

  private final AtomicInteger started = new AtomicInteger();
  private final AtomicInteger unfinished = new AtomicInteger();
  private final Set<Thread> busy = ConcurrentHashMap.newKeySet();
  private final ExecutorService threads = Executors.newCachedThreadPool(this::newThread);

  /**
   * Runs an experiment on another thread, and throws what it throws.
   *
   * @return false if it was given up as {@code stuck}
   */
  boolean supervise(Runnable experiment, BooleanSupplier stuck) {
    Future<Boolean> running =
        start(
            () -> {
              experiment.run();
              return true;
            });
    try {
      while (!stuck.getAsBoolean()) {
        try {
          return running.get(200, TimeUnit.MILLISECONDS);
        } catch (TimeoutException stillRunning) {
          // Look again.
        }
      }
      stop();
      return false;
    } catch (ExecutionException e) {
      throw unchecked(e);
    } catch (InterruptedException e) {
      stop();
      throw Inconclusive.interrupted();
    }
  }

  /**
   * Runs numbered tasks from a common start, and gives their results in order. If any fails, it
   * waits for the others and then throws, a {@link Violation} by preference.
   */
  <T> List<T> together(int count, IntFunction<T> task) {
    Phaser start = new Phaser(count);
    List<Future<T>> running =
        IntStream.range(0, count)
            .mapToObj(
                number ->
                    start(
                        () -> {
                          start.arriveAndAwaitAdvance();
                          return task.apply(number);
                        }))
            .toList();
    return resultsOf(running);
  }

  /**
   * Runs a task for each item in turn, until one fails, and then ends as {@link #together} does. A
   * task that has run the {@link Runnable} that it is given holds up the next for only a moment.
   */
  <I, T> List<T> staggered(List<I> items, BiFunction<I, Runnable, T> task) {
    List<Future<T>> running = new ArrayList<>();
    AtomicBoolean failed = new AtomicBoolean();
    for (int i = 0; i < items.size() && !failed.get(); i++) {
      I item = items.get(i);
      CountDownLatch mayFollow = new CountDownLatch(1);
      Future<T> next =
          start(
              () -> {
                try {
                  return task.apply(item, mayFollow::countDown);
                } catch (RuntimeException e) {
                  failed.set(true);
                  throw e;
                } finally {
                  mayFollow.countDown();
                }
              });
      running.add(next);
      try {
        mayFollow.await();
      } catch (InterruptedException e) {
        throw Inconclusive.interrupted();
      }
      endsWithin(STAGGER, next);
    }
    return resultsOf(running);
  }

  /** What a task gives, unless it takes too long. It is then left to end by itself. */
  <T> Optional<T> within(Duration patience, Supplier<T> task) {
    Future<T> running = start(task);
    return endsWithin(patience, running)
        ? Optional.of(resultsOf(List.of(running)).get(0))
        : Optional.empty();
  }

  private static boolean endsWithin(Duration patience, Future<?> task) {
    try {
      task.get(patience.toNanos(), TimeUnit.NANOSECONDS);
      return true;
    } catch (ExecutionException | TimeoutException e) {
      return task.isDone();
    } catch (InterruptedException e) {
      throw Inconclusive.interrupted();
    }
  }

  private static <T> List<T> resultsOf(List<Future<T>> running) {
    List<T> results = new ArrayList<>();
    RuntimeException failure = null;
    for (Future<T> result : running) {
      try {
        results.add(result.get());
      } catch (ExecutionException e) {
        failure = failure instanceof Violation ? failure : unchecked(e);
      } catch (InterruptedException e) {
        throw Inconclusive.interrupted();
      }
    }
    if (failure != null) {
      throw failure;
    }
    return results;
  }

  /** Applies a task to every item, several at a time, and gives the results in order. */
  <I, T> List<T> map(List<I> items, Function<I, T> task) {
    int width = Math.min(WIDTH, items.size());
    return together(
            width,
            lane ->
                items
                    .subList(lane * items.size() / width, (lane + 1) * items.size() / width)
                    .stream()
                    .map(task)
                    .toList())
        .stream()
        .flatMap(List::stream)
        .toList();
  }

  /** As {@link #map}, with no results. */
  <I> void forEach(List<I> items, Consumer<I> task) {
    map(
        items,
        item -> {
          task.accept(item);
          return item;
        });
  }

  @Override
  public void close() {
    threads.shutdownNow();
  }

  private <T> Future<T> start(Supplier<T> task) {
    unfinished.incrementAndGet();
    return threads.submit(
        () -> {
          busy.add(Thread.currentThread());
          try {
            return task.get();
          } finally {
            busy.remove(Thread.currentThread());
            unfinished.decrementAndGet();
          }
        });
  }

  /** Interrupts every task and waits a little, so that none writes after the clean-up. */
  private void stop() {
    long deadline = System.nanoTime() + GRACE.toNanos();
    do {
      busy.forEach(Thread::interrupt);
      WritePacer.sleep(Duration.ofMillis(20));
    } while (unfinished.get() > 0 && System.nanoTime() - deadline < 0);
  }

  private Thread newThread(Runnable task) {
    Thread thread = new Thread(task, "okuri-certify-" + started.incrementAndGet());
    thread.setDaemon(true); // A request that never ends must not keep the JVM alive.
    return thread;
  }

  private static RuntimeException unchecked(ExecutionException e) {
    if (e.getCause() instanceof Error error) {
      throw error;
    }
    return e.getCause() instanceof RuntimeException failure
        ? failure
        : new IllegalStateException(e);
  }
}
