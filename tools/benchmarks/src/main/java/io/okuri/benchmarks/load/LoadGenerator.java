package io.okuri.benchmarks.load;

import static java.util.concurrent.TimeUnit.MILLISECONDS;
import static java.util.concurrent.TimeUnit.NANOSECONDS;

import io.okuri.Job;
import io.okuri.Message;
import io.okuri.MessageQueue;
import io.okuri.Worker;
import java.util.List;
import java.util.concurrent.Semaphore;
import java.util.concurrent.ThreadLocalRandom;
import java.util.concurrent.atomic.LongAdder;

/** The messages of one trial, from the moment that it is made: how they are sent and handled. */
final class LoadGenerator {
  private static final int CONCURRENCY = 16;
  private static final int BATCH = 1_000;
  private static final int BATCH_CONCURRENCY = 4;

  final Ledger ledger;
  final Latency send = new Latency();
  final Latency delivery = new Latency();
  final LongAdder sent = new LongAdder();

  private final Workload workload;
  private final Semaphore allowance;
  private final long start = System.nanoTime();
  private final long measuredFrom;
  private final long end;

  LoadGenerator(Workload workload) {
    this.workload = workload;
    this.ledger = new Ledger(workload.bodyBytes);
    this.allowance = new Semaphore(workload.allowance());
    this.measuredFrom = start + workload.warmUp.toNanos();
    this.end = measuredFrom + workload.measured.toNanos();
  }

  void awaitWarmUp() throws InterruptedException {
    sleepUntil(measuredFrom);
  }

  /** Plays one producer, and returns when all its sends are durable. */
  void produce(MessageQueue queue) throws InterruptedException {
    Semaphore finished = new Semaphore(0);
    int started = 0;
    if (workload.rate.isPresent()) {
      double rate = workload.rate.getAsDouble();
      ThreadLocalRandom random = ThreadLocalRandom.current();
      for (Arrivals arrivals :
          List.of(
              new Arrivals(start, workload.warmUp, rate, random),
              new Arrivals(measuredFrom, workload.measured, rate, random))) {
        for (; arrivals.hasNext(); started++) {
          long due = arrivals.next();
          sleepUntil(due);
          keepingUp(due);
          send(queue, due, finished);
        }
      }
      sleepUntil(end);
    } else {
      for (;
          System.nanoTime() - end < 0 && allowance.tryAcquire(end - System.nanoTime(), NANOSECONDS);
          started++) {
        send(queue, System.nanoTime(), finished);
      }
    }
    finished.acquire(started);
    ledger.check();
  }

  /** Bounds the trial's time when the store cannot take the rate. */
  private void keepingUp(long due) {
    if (System.nanoTime() - due > workload.node.timeout().toNanos()) {
      throw new IllegalStateException("the sends fell ever further behind: the rate is too high");
    }
  }

  private void send(MessageQueue queue, long due, Semaphore finished) {
    ledger.check();
    var unused =
        queue
            .sendAsync(workload.label.apply(Message.of(ledger.issue(due))))
            .whenComplete(
                (result, failure) -> {
                  if (failure != null) {
                    ledger.fail(failure);
                  } else if (due - measuredFrom >= 0) {
                    send.record(System.nanoTime() - due);
                    sent.increment();
                  }
                  finished.release();
                });
  }

  /** Starts one consumer. */
  Worker consume(MessageQueue queue) {
    return workload.rate.isPresent() && workload.consumers > 0
        ? queue.worker(this::handle).concurrency(CONCURRENCY).start()
        : queue.batchWorker(BATCH, this::handleAll).concurrency(BATCH_CONCURRENCY).start();
  }

  private void handleAll(List<Job> jobs) {
    jobs.forEach(this::handle);
  }

  private void handle(Job job) {
    workload.result.ifPresent(job::setResult);
    byte[] body = job.body();
    if (ledger.arrive(body)) {
      long due = Ledger.dueOf(body);
      if (due - measuredFrom >= 0) {
        delivery.record(System.nanoTime() - due);
      }
      allowance.release();
    }
  }

  /** Sleeps in whole milliseconds, to spare the processor. What that adds counts as latency. */
  private static void sleepUntil(long moment) throws InterruptedException {
    long nanos = moment - System.nanoTime();
    if (nanos > 0) {
      MILLISECONDS.sleep(NANOSECONDS.toMillis(nanos) + 1);
    }
  }
}
