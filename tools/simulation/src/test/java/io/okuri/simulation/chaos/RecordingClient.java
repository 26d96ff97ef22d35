package io.okuri.simulation.chaos;

import static java.time.Duration.ofMillis;
import static java.time.Duration.ofSeconds;

import io.okuri.Delivery;
import io.okuri.Job;
import io.okuri.Message;
import io.okuri.MessageQueue;
import io.okuri.PermanentFailureException;
import io.okuri.QueueAdmin;
import io.okuri.Receipt;
import io.okuri.ReceiveOptions;
import io.okuri.SendResult;
import io.okuri.engine.port.Futures;
import io.okuri.simulation.check.QueueIncarnation;
import io.okuri.simulation.check.Reply;
import io.okuri.simulation.check.Request;
import io.okuri.simulation.check.Verdict;
import io.okuri.simulation.world.CallTranslator;
import java.time.Duration;
import java.util.ArrayList;
import java.util.List;
import java.util.Random;
import java.util.concurrent.CompletableFuture;
import java.util.concurrent.ThreadLocalRandom;
import java.util.function.Function;

/** Uses one queue through the public API, and writes every call in a history file. */
record RecordingClient(String name, MessageQueue queue, HistoryFile historyFile) {
  private static final Duration VISIBILITY = ofSeconds(2);

  /** Some are too large to ride inside a manifest, and some have a dedup key or a delay. */
  void sendSome(boolean fifo) {
    Random random = ThreadLocalRandom.current();
    List<CompletableFuture<Void>> sends = new ArrayList<>();
    for (int left = random.nextInt(1, 8); left > 0; left--) {
      String label = name + "-" + Long.toHexString(random.nextLong());
      int key = random.nextInt(300);
      Duration delay = ofMillis(fifo || random.nextInt(5) > 0 ? 0 : 1500);
      Message message =
          CallTranslator.labelled(label, random.nextInt(20) == 0 ? 40_000 : random.nextInt(2000));
      message =
          fifo
              ? message.withGroup("g" + key % 10)
              : delay.isZero() ? message : message.withDelay(delay);
      message = random.nextInt(3) == 0 ? message.withDedupKey("k" + key) : message;
      // Answers are heard on other threads and so late. Each send is therefore a client of its own,
      // of which the checker expects no order with those that overlap it.
      long call = historyFile.began(label, place(), CallTranslator.sending(message, delay));
      sends.add(queue.sendAsync(message).handle((sent, failure) -> hear(call, sent, failure)));
    }
    sends.forEach(CompletableFuture::join);
  }

  List<Delivery> receive(int max, Duration wait) {
    ReceiveOptions options = ReceiveOptions.upTo(max).withWait(wait).withVisibility(VISIBILITY);
    return historyFile
        .call(
            name,
            place(),
            new Request.Receive(VISIBILITY),
            () -> queue.receive(options),
            CallTranslator::received)
        .orElse(List.of());
  }

  void settle(List<Delivery> messages, Verdict verdict) {
    List<Receipt> receipts = messages.stream().map(Delivery::receipt).toList();
    Duration time = verdict == Verdict.ACK ? Duration.ZERO : ofSeconds(1);
    if (!receipts.isEmpty()) {
      historyFile.call(
          name,
          place(),
          new Request.Settle(verdict, time, receipts.stream().map(Receipt::value).toList()),
          () ->
              switch (verdict) {
                case ACK -> queue.ackAll(receipts);
                case NACK -> queue.nackAll(receipts, time);
                case BURY -> throw new IllegalArgumentException("only a handler can bury");
                case EXTEND -> queue.extendAll(receipts, time);
              },
          CallTranslator::settled);
    }
  }

  void operate(Request.Admin kind, Function<QueueAdmin, Object> deed) {
    historyFile.call(
        name, place(), kind, () -> deed.apply(queue.admin()), result -> new Reply.Done());
  }

  /** Runs a worker for as long as the process lives. */
  void work() {
    long worker = historyFile.began(name, place(), new Request.Work());
    queue
        .worker(
            job -> {
              handle(worker, job);
            })
        .concurrency(2)
        .backoff(ofMillis(200), ofSeconds(1))
        .run();
  }

  private void handle(long worker, Job job) throws InterruptedException {
    Random random = ThreadLocalRandom.current();
    long call =
        historyFile.began(
            name, place(), CallTranslator.job(worker, random.nextLong(Long.MIN_VALUE, 0), job));
    Thread.sleep(random.nextInt(40) == 0 ? 2500 : 5);
    int roll = random.nextInt(10);
    historyFile.ended(
        call, new Reply.Handled(roll == 0 ? Verdict.BURY : roll == 1 ? Verdict.NACK : Verdict.ACK));
    if (roll <= 1) {
      throw roll == 0
          ? new PermanentFailureException("it can never work")
          : new IllegalStateException("it did not work");
    }
  }

  private Void hear(long call, SendResult sent, Throwable failure) {
    if (failure == null) {
      historyFile.ended(call, CallTranslator.sent(sent));
    } else {
      historyFile.failed(call, Futures.unwrap(failure));
    }
    return null;
  }

  private QueueIncarnation place() {
    return new QueueIncarnation(queue.name().value(), 1);
  }
}
